// What RecordIO and TFRecord files have in common, beyond the model's RecordReader.
import { Window } from '../../codecs/window';
import { readBytes, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import type { Note } from '../../core/model/output';
import type { Problem } from '../../core/model/problem';
import type { FeatureChoice, RecordItem, RecordReader } from '../../core/model/records';
import { grouped } from '../../core/text/humanize';
import type { LabelCounter } from './label-counter';
import type { RecordIndex } from './record-index';
import type { Sample } from './samples';

/** How much of a remote file is walked ahead of its scan. */
export const PREVIEW_BYTES = 2 ** 19;
export const SHOWN_LABELS = 16;

export interface WalkedFile extends RecordReader {
  /** Of the file, as it is stored. */
  readonly size: number;
  /** Of the records' first labels. */
  readonly labelCounter: LabelCounter | undefined;
  /** The bytes that belong to no whole record. */
  readonly damage: readonly ByteRange[];
  /** Set where records may be lost with a part of a compressed stream. */
  readonly compressionProblem?: Problem;
  extraction(): Extraction;
  /** For content that is neither an image nor text. */
  extensionOf(content: Sample): string | undefined;
  choose(features: FeatureChoice): void;
  /** For the payloads of consecutive records. */
  itemsOf(payloads: Uint8Array[], first: number): Promise<RecordItem[]>;
}

/** What a format adds to the extraction of its records. */
export interface Extraction {
  notes: Note[];
  /** Where the files' names come from: "the .lst". */
  namesFrom: string;
}

export interface Framing {
  source: ByteSource;
  index: RecordIndex<unknown>;
  /** From a record's start to its payload's. */
  headerBytes: number;
  /** Whether the payload that begins at `bytes[at]` lies in one piece. */
  isPlain(bytes: Uint8Array, at: number, length: number): boolean;
}

/** `RecordReader.payloads`: as many at a time as lie whole in a window, and any other by itself. */
export async function* payloadBatches(
  records: RecordReader,
  framing: Framing,
  start: number,
  end: number,
): AsyncGenerator<Uint8Array[]> {
  const { source, index, headerBytes } = framing;
  const { offsets, lengths } = index;
  const window = new Window(source, 2 ** 20, end < offsets.length ? offsets.at(end) : source.size);
  for (let record = start; record < end;) {
    await window.load(offsets.at(record), 2 ** 19);
    const batch: Uint8Array[] = [];
    for (; record < end; record++) {
      const [at, length] = [offsets.at(record) - window.start + headerBytes, lengths.at(record)];
      if (at + length > window.bytes.length || !framing.isPlain(window.bytes, at, length)) break;
      batch.push(window.bytes.subarray(at, at + length));
    }
    if (batch.length === 0) {
      checkLimit('itemBytes', lengths.at(record), `Record ${grouped(record)} of ${records.file}`);
      batch.push(await readBytes(await records.payload(record), 0, lengths.at(record++)));
    }
    yield batch;
  }
}
