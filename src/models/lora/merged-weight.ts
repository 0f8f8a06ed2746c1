import type { Tensor } from '../../core/model/tensor';
import type { Update } from './adapter';

/** `why` is a clause. */
export type Refuse = (why: string) => never;

export interface ScaledUpdate extends Update {
  alpha: number;
  scale: number;
  /** The base is [in, out]. */
  transposed: boolean;
}

/** What becomes of one tensor. */
export interface MergedWeight {
  /** Absent if the base has no such tensor. */
  before?: Tensor;
  /** What the update is added to: the base's tensor, or the adapter's replacement. */
  start: Tensor;
  update?: ScaledUpdate;
  /** Its one row is cut to this length, or filled up with zeros. */
  columns?: number;
}

/** The tensors that an updated weight is computed from, in the order that `withAdapter` takes. */
export function inputsOf(start: Tensor, { a, b, magnitude }: Update): Tensor[] {
  return [start, a, b, ...(magnitude ? [magnitude] : [])];
}
