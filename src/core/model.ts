import type { Box, Shape } from './box';
import type { ByteRange } from './byte-source';
import type { DType } from './dtype';
import type { Elements } from './elements';
import type { Problem } from './problem';
import type { RecordSet } from './records';

/** What every reader produces, and all that views and writers know. Making one reads indexes only. */
export interface Checkpoint {
  files: CheckpointFile[];
  /** In the order in which the file lists them. */
  tensors: Tensor[];
  metadata: Metadata;
  problems: Problem[];
  curves?: Curve[];
  records?: RecordSet;
}

export interface Tensor {
  /** As stored. */
  name: string;
  /** A tidier name for display, where the stored one is mostly boilerplate. */
  displayName?: string;
  /** The type of the elements that the slices yield. */
  dtype: DType;
  /** The file's own type, where it differs from `dtype`: a quantized block type, or one that is not decoded. */
  storedType?: string;
  shape: Shape;
  /** An unsliced tensor has one. A position that no slice covers is missing. */
  slices: Slice[];
  /** The name of an earlier tensor that is stored in the same bytes. Totals count them once. */
  tiedTo?: string;
  /** Set by the engine: it claims too many values, for what is stored, to be read whole. */
  oversized?: boolean;
  /** For a quantized block type: the blocks as stored. The slices yield them dequantized. */
  blocks?: () => AsyncIterable<Uint8Array>;
}

/** A box of a tensor and the place that holds it. */
export interface Slice extends Box {
  file: string;
  /** As near as the index tells, which is enough to read slices in file order. `open` gives the exact range. */
  offset: number;
  /** As stored, or as near as the index tells. */
  bytes: number;
  /** Why some or all of the values cannot be read. It is reported with the names of the tensors that it affects. */
  fault?: Problem;
  /** Finds the values, which may take a small read. Throws a ProblemError if there are none to be had. */
  open(): Promise<SliceData>;
}

export interface SliceData extends ByteRange {
  /** The values are spread through the file among other data, so the range gives only their total length. */
  interleaved?: boolean;
  /** Stored elements from one index to the next, for each axis. Row-major if absent. */
  strides?: Shape;
  /** A stored checksum covers the values. */
  checked?: boolean;
  /** How many stored elements there are, if the file ends before the slice does. */
  available?: number;
  /** Stored elements from `start` up to `end`. Reading them all checks the stored checksum, and throws at the end. */
  read(start: number, end: number): AsyncIterable<Elements>;
}

export type RegionKind = 'header' | 'tensor' | 'records' | 'padding' | 'unused' | 'damage';

export interface Region extends ByteRange {
  kind: RegionKind;
  label: string;
}

export interface CheckpointFile {
  path: string;
  size: number;
  /** What the file is to its checkpoint: "descriptor", "shard 2 of 3". */
  role: string;
  /** What the bytes outside all regions and slices are. */
  rest: RegionKind;
  /** Parts other than the tensors' slices. */
  regions?: Region[];
}

/** 64-bit integers that a number cannot hold are decimal strings. */
export type MetadataValue = null | boolean | number | string | MetadataValue[] | Metadata;

export interface Metadata {
  [key: string]: MetadataValue;
}

/** Figures recorded during training. */
export interface Curve {
  title: string;
  xLabel: string;
  yLabel: string;
  /** Points are `[x, y]`, ascending in x. */
  series: { name: string; points: [number, number][] }[];
}

export function typeName(tensor: Tensor): string {
  return tensor.storedType ?? tensor.dtype;
}
