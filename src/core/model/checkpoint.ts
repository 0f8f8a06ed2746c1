import type { DeferredChecksum } from './deferred-checksum';
import type { CheckpointFile } from './file-layout';
import type { Metadata } from './metadata';
import type { Problem } from './problem';
import type { RecordSet } from './records';
import type { Tensor } from './tensor';

/** What every reader produces, and all that views and writers know. Making one reads indexes only. */
export interface Checkpoint {
  files: CheckpointFile[];
  /** In the order in which the file lists them. */
  tensors: Tensor[];
  metadata: Metadata;
  /** For a writer of the same format, where the values have types that `metadata` does not tell. */
  storedMetadata?: Map<string, StoredValue>;
  problems: Problem[];
  /** What these files cannot show. It is no problem, but the verdict says it. */
  unchecked?: Unchecked[];
  /** Those that cover no tensor. The others are with their slices. */
  checksums?: DeferredChecksum[];
  curves?: Curve[];
  records?: RecordSet;
}

export interface StoredValue {
  /** The format's own number for it. */
  type: number;
  size: number;
  bytes(): AsyncIterable<Uint8Array>;
}

export interface Unchecked {
  /** Its name among the report's `checks`. */
  name: 'ranks' | 'chunks' | 'checksums';
  /** A whole sentence. */
  reason: string;
}

/** Metrics recorded during training. */
export interface Curve {
  title: string;
  xLabel: string;
  yLabel: string;
  /** Points are `[x, y]`, ascending in x. */
  series: { name: string; points: [number, number][] }[];
}
