import type { Kernels } from '../../kernels/kernels';
import type { Distribution } from './distribution';
import { NO_MOMENTS, type Moments } from './moments';

/** The exact stats of a tensor. `min`, `max` and the moments are of its finite values. */
export interface RunningStats {
  nan: number;
  posInf: number;
  negInf: number;
  zeros: number;
  min: number;
  max: number;
  moments: Moments;
}

export function emptyStats(): RunningStats {
  return { nan: 0, posInf: 0, negInf: 0, zeros: 0, min: Infinity, max: -Infinity, moments: NO_MOMENTS };
}

export interface Accumulated {
  stats: RunningStats;
  distribution: Distribution;
  /** Of 64-bit integers, which a float64 would round. */
  extremes?: { min: bigint; max: bigint };
}

/** Sees each element after an accumulator. Where that has copied them to the input of its `kernels`, they are given there. */
export interface Observer {
  add(elements: Uint8Array, kernels?: Kernels): void;
}

/** Takes a tensor's elements in any order. It borrows large buffers, which `finish` gives back. */
export interface Accumulator {
  add(elements: Uint8Array, observer?: Observer): void;
  /** An exact distribution may lie in a shared buffer, so it must be used before anything is awaited. */
  finish(): Accumulated;
}
