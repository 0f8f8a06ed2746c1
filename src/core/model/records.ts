import { subSource, type ByteRange, type ByteSource } from '../io/byte-source';
import type { Job } from '../io/job';
import type { Region } from './file-layout';
import type { Metadata } from './metadata';
import type { Note } from './output';
import type { Tensor } from './tensor';
import type { Problem } from './problem';

/** A data set's records, numbered from 0 through all of its shards. They can be browsed while `index` runs. */
export interface RecordSet extends RecordReader {
  /** Call it before the walk. Throws if the records have no such feature. */
  choose(features: FeatureChoice): void;
  /** The shard in which a record lies. */
  fileOf(record: number): string;
  /** Walked records, many at a time. A batch is valid only until the next is asked for. */
  items(start: number, end: number): AsyncIterable<RecordItem[]>;
  /** What is lost when only each record's content, name and labels are kept. */
  contentNotes(): Note[];
}

/** What one file can tell as well as a whole set. */
export interface RecordReader {
  /** The file's path, or the name of a set of shards. */
  readonly file: string;
  /** Walks the file, going on from where a cancelled call stopped. */
  index(job: Job): Promise<RecordDiscoveries>;
  /** Walks the first records alone, for a file whose whole walk has to wait. */
  preview(job: Job): Promise<void>;
  /** What a finished walk has learned, as plain data. After `restore` of it, `index` reads only the companions. */
  snapshot(): unknown;
  restore(snapshot: unknown): void;
  summary(): RecordSummary;
  /** Where a walked record begins, and the length of its payload. */
  place(record: number): ByteRange;
  /** With `maxLabels`, they are wanted for their labels and not for show, and have no `features`. */
  rows(start: number, end: number, maxLabels?: number): Promise<RecordRow[]>;
  /** The payload lengths of the records walked so far. */
  lengths(): Iterable<Uint32Array>;
  /** Gives each walked record's first label, or NaN if it has none. After `restore` it takes another walk. */
  firstLabels(job: Job): Promise<(record: number) => Label>;
  /** Goes through the walked records that have a name, in any order. */
  visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void>;
  keyOf(record: number): string | undefined;
  /** What follows a payload's header. Undefined for a record that is a header by design. */
  contentOf(payload: Uint8Array, record: number): Uint8Array | undefined;
  /** All that should be an image, where the payload has features. */
  imagesOf(payload: Uint8Array): Uint8Array[] | undefined;
  /** What a filter searches. */
  textOf(payload: Uint8Array, record: number): string;
  /** The number of the record that has this key. */
  find(key: string): number | undefined;
  /** The payload, with its parts joined. */
  payload(record: number): Promise<ByteSource>;
  /** The payloads of walked records, many at a time. A batch is valid only until the next is asked for. */
  payloads(start: number, end: number): AsyncIterable<Uint8Array[]>;
  decode(record: number): Promise<DecodedRecord>;
}

/** Which features of an Example are its image and its label. */
export interface FeatureChoice {
  image?: string;
  label?: string;
}

/** A record's first label. NaN stands for none. */
export type Label = number | string;

/** All of a record's labels, as they are stored. */
export type Labels =
  | { type: 'float32' | 'float64'; values: number[] }
  | { type: 'int64'; values: bigint[] }
  | { type: 'string'; values: Uint8Array[] };

export interface RecordItem {
  number: number;
  payload: Uint8Array;
  /** The part of the payload that is the image or other content. */
  content: Uint8Array;
  key?: string;
  name?: string;
  labels?: Labels;
  /** The ids in an image record's header. */
  ids?: [id: bigint, id2: bigint];
}

/** Ascending and disjoint `[start, end)` record numbers. */
export type Ranges = Iterable<[start: number, end: number]>;

/** What the dataset check can find in a record. */
export const RECORD_DEFECTS = ['cut', 'damaged', 'no-image', 'duplicate'] as const;

export type RecordDefect = (typeof RECORD_DEFECTS)[number];

/** How much of a text record a row has, and is sorted by. */
export const SHOWN_TEXT_BYTES = 256;

/** What only a walk through all records can tell. */
export interface RecordDiscoveries {
  tensors: Tensor[];
  problems: Problem[];
  /** By file. */
  damage: Map<string, Region[]>;
  metadata: Metadata;
}

export interface RecordSummary {
  /** Records that can be browsed now. The other counts cover the `walked` ones. */
  count: number;
  walked: number;
  complete: boolean;
  multipart: number;
  bytes: number;
  /** What the payloads appear to be, in words. */
  payload: string;
  /** The walk has held every payload against a checksum. */
  hasChecksums: boolean;
  /** The format can store a record in several parts. */
  hasParts: boolean;
  hasKeys: boolean;
  /** Some keys are no numbers. */
  hasWordKeys: boolean;
  hasNames: boolean;
  hasText: boolean;
  /** The payloads are messages of named values. */
  hasFeatures: boolean;
  hasImages: boolean;
  /** The payloads are of a kind in which the walk may find tensors. */
  holdsTensors: boolean;
  labels?: LabelCounts;
  hasTextLabels: boolean;
  /** How many files have the records. */
  shards: number;
  /** Those in use, those of them that were chosen, and all that could be. */
  features?: FeatureChoice & { chosen: FeatureChoice; images: string[]; labels: string[] };
}

export interface LabelCounts {
  /** `[label, records]`, most frequent first, and cut to a length that can be shown. */
  top: [Label, number][];
  /** Undefined when there were too many different labels to count. */
  distinct?: number;
}

export interface RecordRow {
  number: number;
  /** The file in which it lies. */
  file: string;
  offset: number;
  key?: string;
  /** The name of the file that the record was made from. */
  name?: string;
  /** The start of the payload, in a file of text. */
  text?: string;
  /** The first of its named values, on one line. */
  features?: string;
  /** Absent, like `parts`, where an index points at something that is no whole record. */
  length?: number;
  parts?: number;
  /** The first few, and how many there are. */
  labels?: { first: string[]; count: number };
}

export interface DecodedRecord {
  /** What the payload's structure holds, such as a header's fields or a message's features. */
  fields: { name: string; type: string; value: string }[];
  /** Where the content begins, past any header. */
  contentOffset: number;
  /** Absent if it goes on to the payload's end. */
  contentLength?: number;
  /** Set when the content is a raster image. */
  image?: ImageType;
}

export function contentIn(payload: ByteSource, { contentOffset, contentLength }: DecodedRecord): ByteSource {
  return subSource(payload, { offset: contentOffset, length: contentLength ?? payload.size - contentOffset });
}

export interface ImageType {
  mime: string;
  extension: string;
}
