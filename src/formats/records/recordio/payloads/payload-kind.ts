import type { ByteSource } from '../../../../core/io/byte-source';
import type { Tensor } from '../../../../core/model/tensor';
import type { Problem } from '../../../../core/model/problem';
import type { DecodedRecord, RecordItem, RecordReader } from '../../../../core/model/records';
import type { Column } from '../../column';
import type { LabelCounter } from '../../label-counter';
import type { Sample } from '../../samples';
import type { PayloadVisitor } from '../walk/walk';

/** Nothing in a RecordIO file says what its payloads are. This is one guess, and all that follows from it. */
export interface PayloadKind {
  name: string;
  fits(sample: Sample): boolean;
  /** A record's labels and its own ids, where it has them. `read` is given what `head` has read, or all of a payload. */
  brief?: {
    head(payload: ByteSource): Promise<Uint8Array | undefined>;
    read(bytes: Uint8Array): Brief | undefined;
  };
  /** The id and labels during a walk, for a kind that has them in a payload's first bytes. */
  header?: { maxBytes: number; read(bytes: Uint8Array, at: number, length: number): PayloadHeader | undefined };
  /** What follows the header, or undefined if nothing is meant to. Without this, a payload is all content. */
  contentOf?(payload: Uint8Array): Uint8Array | undefined;
  /** Undefined for a payload that is not of this kind after all. */
  decode?(payload: ByteSource): Promise<DecodedRecord | undefined>;
  /** Starts gathering what only all the records together can tell, or takes up an earlier survey's `state`. */
  survey?(file: string, saved?: unknown): Survey;
}

export interface Brief extends Pick<RecordItem, 'ids'> {
  labels: { type: 'float32' | 'float64'; values: number[] };
}

interface PayloadHeader {
  id: number;
  /** The first of `labelCount`. */
  labels: number[];
  labelCount: number;
  hasContent: boolean;
}

export interface Survey extends PayloadVisitor {
  /** All that it has gathered, as plain data. */
  state?: unknown;
  labels?: LabelCounter;
  /** Of each payload that it has seen itself, or NaN. They are no part of `state`. */
  firstLabels?: Column<Float32Array | Float64Array>;
  finish?(records: RecordReader): { tensors: Tensor[]; problems?: Problem[] };
}
