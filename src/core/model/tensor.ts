import { sumOf } from '../collections';
import type { ByteRange, ByteSource } from '../io/byte-source';
import type { OpenSpill } from '../io/spill';
import type { Elements } from '../tensor/elements';
import type { Box, Shape } from './box';
import type { DeferredChecksum } from './deferred-checksum';
import type { DType } from './dtype';
import type { Problem } from './problem';

/**
 * What a tensor is for.
 * - `weight`: learned, and multiplies its input, so that zeros silence it.
 * - `offset`: may rightly be zeros, like a bias, an initial state or LoRA's second matrix.
 * - `optimizer`: needed only to go on training.
 * - `mask`: picks or blocks positions.
 * - `bookkeeping`: a running statistic, a score or a computed table.
 */
export type Role = 'weight' | 'offset' | 'optimizer' | 'mask' | 'bookkeeping';

export interface Tensor {
  /** As stored. */
  name: string;
  /** A tidier name for display, where the stored one is mostly boilerplate. */
  displayName?: string;
  /** Where the file's structure tells. Ask `roleOf`, which otherwise goes by the name. */
  role?: Role;
  /** What the model calls it, where the stored name is only a path that leads to it. */
  alias?: string;
  /** Such as `conv2d_1/kernel`, where Keras stores it under a number or an attribute that does not tell the kind of layer. */
  variableName?: string;
  /** The type of the elements that the slices yield. */
  dtype: DType;
  /** The file's own type, where it differs from `dtype`: a quantized block type, or one that is not decoded. */
  storedType?: string;
  /** Set where the format's own library does not give these values by its usual call. */
  storedAs?: 'sparse' | 'pickled' | 'lone' | 'salvaged' | 'stacked';
  shape: Shape;
  /** An unsliced tensor has one. A position that no slice covers is missing. */
  slices: Slice[];
  /** Where it is stored as a grid of chunks, each encoded by itself. */
  chunkShape?: Shape;
  /** The name of an earlier tensor that is stored in the same bytes. Totals count them once. */
  tiedTo?: string;
  /** Set on opening: it claims too many values, for what is stored, to be read whole. */
  oversized?: boolean;
  /** Set on opening, if it is large: room to put its values in another order. */
  openSpill?: OpenSpill;
  /** For a quantized block type: the blocks as stored. The slices yield them dequantized. */
  blocks?: () => AsyncIterable<Uint8Array>;
  /** For integers that stand for `(value - zeroPoint) * scale`. The slices yield the integers. */
  quantizer?: Quantizer;
}

/** One scale and zero point for the tensor, or one for each index along an axis. */
export type Quantizer = {
  /** Its name in the report. */
  scheme: string;
  per: 'tensor' | 'channel';
  /** Only the product is rounded to float32, and not the difference before it. */
  roundsOnce?: boolean;
} & ({ scale: number; zeroPoint: number } | { axis: number; scales: Tensor; zeroPoints: Tensor });

/** A box of a tensor and the place that holds it. */
export interface Slice extends Box {
  file: string;
  /** The rank of a distributed job that saved it, where several ranks' files are joined. */
  rank?: number;
  /** As near as the index tells, which is enough to read slices in file order. `open` gives the exact range. */
  offset: number;
  /** As stored, or as near as the index tells. */
  bytes: number;
  /** How many cells of a grid it stands for. Those of a fine grid do not each have a slice. */
  chunks?: number;
  /** Nothing is stored for it, which its format defines to mean the tensor's fill value. */
  filled?: boolean;
  /** Why some or all of the values cannot be read. It is reported with the names of the tensors that it affects. */
  fault?: Problem;
  /** Covers it and much else, so reading the slice does not check it. */
  checksum?: DeferredChecksum;
  /** The same box as other ranks store it. A scan compares them with this one. */
  replicas?: Slice[];
  /** Set by `plainSlice`. A reader may have changed the slice since, so ask `plainPlaceOf`. */
  plain?: PlainArray;
  /** Finds the values, which may take a small read. Throws a ProblemError if there are none to be had. */
  open: () => Promise<SliceData>;
}

/** Values that lie in a file as they do in memory. */
export interface PlainArray {
  source: ByteSource;
  offset: number;
  dtype: DType;
  bytes: number;
  strides: Shape | undefined;
  open: Slice['open'];
}

/** The CRC of one stretch of the bytes that a stored checksum covers. */
export interface PartialCrc extends ByteRange {
  crc: number;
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
  /**
   * Stored elements from `start` up to `end`. Reading them all checks the stored checksum, and throws at the end.
   * Given `sums`, a slice that has `confirms` adds to them the CRC of what it read.
   */
  read(start: number, end: number, sums?: PartialCrc[]): AsyncIterable<Elements>;
  /** Whether reads that left these sums, in any order and on any thread, cover the stored checksum and match it. */
  confirms?: (sums: PartialCrc[]) => boolean;
  /** Gives a box in pieces. For values that are computed, where reading past unwanted ones would cost too much. */
  readPart?(part: Box): AsyncIterable<Box & { strides: Shape; elements: Elements }>;
}

export function typeName(tensor: Tensor): string {
  return tensor.storedType ?? tensor.dtype;
}

export function storedBytes({ slices }: Tensor): number {
  return slices.length === 1 ? slices[0].bytes : sumOf(slices, ({ bytes }) => bytes);
}
