import type { Box, Shape } from '../core/model/box';
import type { DType } from '../core/model/dtype';
import type { Elements } from '../core/tensor/elements';
import type { Metadata } from '../core/model/metadata';
import type { OutputPlan } from '../core/model/output';

/** A tensor as it is to be written: already renamed, cast and permuted, with every value present. */
export interface OutputTensor {
  name: string;
  dtype: DType;
  shape: Shape;
  /** Exact for numbers, and about right for strings. */
  bytes: number;
  /** A box, or else the whole tensor, in row-major order. It can be called again, for a counting pass. */
  read(box?: Box): AsyncIterable<Elements>;
}

/** Each writer heeds the options that concern it. */
export interface WriteOptions {
  /** safetensors: start a new shard before one would pass this size. */
  shardBytes?: number;
  /** TensorFlow V1: cut each tensor that is long enough into `slices` along `axis`, and spread all over `files`. */
  reshard?: { slices: number; axis: number; files: number };
  /** NumPy: write the only tensor as .npy, not in an .npz. */
  bareArray?: boolean;
}

export interface WriteRequest {
  /** What the file names begin with. */
  stem: string;
  /** In the order to keep, where the format has one. Their names are distinct, and the writer accepts them all. */
  tensors: OutputTensor[];
  /** The source's. A writer keeps what it can, and has a note for what it cannot. */
  metadata: Metadata;
  options: WriteOptions;
}

/** `nulEnded` says that some string ends with a NUL byte. */
export type Offered = Pick<OutputTensor, 'name' | 'dtype' | 'shape'> & { nulEnded?: boolean };

export interface Writer {
  holds(dtype: DType): boolean;
  /** Why the format cannot take a tensor of a type that it holds: a reserved name, or too many dimensions. */
  refuses?: (tensor: Offered) => string | undefined;
  /** The nearest name that the format can hold, where it has rules for names. */
  holdableName?: (name: string) => string;
  /** Throws a ProblemError if the request as a whole cannot be met. */
  plan(request: WriteRequest): OutputPlan;
}
