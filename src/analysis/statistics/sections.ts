// A long tensor is accumulated in sections of one length, which are then merged in order. So threads can share it, and
// not even the last bit depends on how many did.
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { viewAs } from '../../core/tensor/elements';
import { isNarrow } from '../../core/tensor/narrow-types';
import type { Accumulated, Accumulator } from './accumulator';
import { binningAccumulator } from './binning-accumulator';
import { joinDistributions } from './distribution';
import type { MagnitudeSums } from './magnitude-sums';
import { mergeMoments } from './moments';
import { PatternAccumulator } from './pattern-accumulator';
import { SortingAccumulator } from './sorting-accumulator';

export const SECTION_VALUES = 2 ** 25;
/** Up to here, sorting the values is quicker than going through a table of counters. */
export const SORTED_IN_SCAN = 2048;

export interface AccumulatorOptions {
  /** Up to this many values are sorted, which makes their quantiles exact. */
  maxSorted?: number;
  /** Is shown the elements too. */
  channels?: MagnitudeSums;
}

/** Takes the elements of a tensor of `count` values, or of some of its sections. */
export class SectionAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #channels: MagnitudeSums | undefined;
  readonly #start: () => Accumulator;
  #current: Accumulator;
  #room: number;
  #earlier: Accumulated | undefined;
  readonly #extremes: Accumulated['extremes'];

  constructor(dtype: DType, count: number, { maxSorted = SORTED_IN_SCAN, channels }: AccumulatorOptions = {}) {
    this.#dtype = dtype;
    this.#channels = channels;
    this.#start = () => startAccumulator(dtype, count, maxSorted);
    this.#current = this.#start();
    this.#room = SECTION_VALUES * bytesOf(dtype);
    if (kindOf(dtype) === 'int' && bytesOf(dtype) === 8) this.#extremes = { min: 2n ** 64n, max: -(2n ** 64n) };
  }

  add(elements: Uint8Array): void {
    if (this.#extremes) widen(this.#extremes, this.#dtype, elements);
    while (elements.length > this.#room) {
      this.#current.add(elements.subarray(0, this.#room), this.#channels);
      elements = elements.subarray(this.#room);
      this.#earlier = this.finish();
      this.#current = this.#start();
      this.#room = SECTION_VALUES * bytesOf(this.#dtype);
    }
    this.#current.add(elements, this.#channels);
    this.#room -= elements.length;
  }

  finish(): Accumulated {
    this.#channels?.collect();
    const last = this.#current.finish();
    last.extremes = this.#extremes;
    return this.#earlier ? mergeSections(this.#earlier, last) : last;
  }
}

function startAccumulator(dtype: DType, count: number, maxSorted: number): Accumulator {
  if (isNarrow(dtype) && count > SORTED_IN_SCAN) return new PatternAccumulator(dtype);
  return count <= maxSorted ? new SortingAccumulator(dtype, count) : binningAccumulator(dtype);
}

/** Compares 32-bit words, as making a bigint of each value would take longer than all else. */
function widen(extremes: NonNullable<Accumulated['extremes']>, dtype: DType, elements: Uint8Array): void {
  const lows = viewAs(Uint32Array, elements);
  const highs = dtype === 'int64' ? viewAs(Int32Array, elements) : lows;
  const isLess = (a: number, b: number): boolean => (highs[a + 1] - highs[b + 1] || lows[a] - lows[b]) < 0;
  let least = 0;
  let greatest = 0;
  for (let at = 2; at < lows.length; at += 2) {
    if (isLess(at, least)) least = at;
    else if (isLess(greatest, at)) greatest = at;
  }
  for (const at of lows.length > 0 ? [least, greatest] : []) {
    const value = (BigInt(highs[at + 1]) << 32n) + BigInt(lows[at]);
    if (value < extremes.min) extremes.min = value;
    if (value > extremes.max) extremes.max = value;
  }
}

export function mergeSections(earlier: Accumulated, later: Accumulated): Accumulated {
  const [a, b] = [earlier.stats, later.stats];
  const [first, second] = [earlier.extremes, later.extremes];
  return {
    stats: {
      nan: a.nan + b.nan,
      posInf: a.posInf + b.posInf,
      negInf: a.negInf + b.negInf,
      zeros: a.zeros + b.zeros,
      min: Math.min(a.min, b.min),
      max: Math.max(a.max, b.max),
      moments: mergeMoments(a.moments, b.moments),
    },
    distribution: joinDistributions(earlier.distribution, later.distribution),
    extremes: first &&
      second && {
        min: first.min < second.min ? first.min : second.min,
        max: first.max > second.max ? first.max : second.max,
      },
  };
}
