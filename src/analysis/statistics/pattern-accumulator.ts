import { bytesOf, isSignedInt, kindOf, type DType } from '../../core/model/dtype';
import { firstIndex } from '../../core/search';
import { codesOf } from '../../core/tensor/elements';
import { valueTable } from '../../core/tensor/narrow-types';
import { CounterPool } from './counters';
import { DistributionBuilder, type Distribution } from './distribution';
import type { Moments } from './moments';
import { emptyStats, type Accumulated, type Accumulator, type RunningStats, type Observer } from './accumulator';

const pool = new CounterPool(2 ** 16);

/** For types of 8 and 16 bits. It only counts bit patterns, from which every figure follows exactly. */
export class PatternAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #counters = pool.borrow();

  constructor(dtype: DType) {
    this.#dtype = dtype;
  }

  add(elements: Uint8Array, observer?: Observer): void {
    const codes = codesOf(this.#dtype, elements);
    const { kernels, counts } = this.#counters;
    if (!kernels) {
      for (let i = 0; i < codes.length; i++) counts[codes[i]]++;
      return observer?.add(elements);
    }
    const count = codes instanceof Uint8Array ? kernels.run.countBytes : kernels.run.countHalves;
    kernels.feed(codes, (bytes) => {
      count(bytes);
      observer?.add(kernels.input.subarray(0, bytes), kernels);
    });
  }

  finish(): Accumulated {
    const table = valueTable(this.#dtype);
    const stats = emptyStats();
    const codes = inOrderOfValues(this.#dtype, this.#counters.used());
    const groups = new DistributionBuilder(codes.length);
    addCodes(codes, table, this.#counters.counts, groups, stats);
    pool.giveBack(this.#counters);
    const distribution = groups.build();
    const { lows } = distribution;
    if (lows.length === 0) return { stats, distribution };
    return {
      stats: { ...stats, min: lows[0], max: lows[lows.length - 1], moments: momentsOf(distribution) },
      distribution,
    };
  }
}

function addCodes(
  codes: Int32Array,
  table: Float32Array,
  counts: Uint32Array,
  groups: DistributionBuilder,
  stats: RunningStats,
): void {
  for (let at = 0; at < codes.length; at++) {
    const count = counts[codes[at]];
    // Both zeros make one group, which is -0 only where there is no other.
    const value = table[codes[at]] === 0 && counts[0] > 0 ? 0 : table[codes[at]];
    if (Number.isFinite(value)) groups.add(value, value, count);
    else stats[Number.isNaN(value) ? 'nan' : value > 0 ? 'posInf' : 'negInf'] += count;
    if (value === 0) stats.zeros += count;
  }
}

/** Reorders ascending codes in place. Those of NaN may end up anywhere. */
function inOrderOfValues(dtype: DType, codes: Int32Array): Int32Array {
  const table = valueTable(dtype);
  if (bytesOf(dtype) === 1) return codes.sort((a, b) => (table[a] || 0) - (table[b] || 0) || 0);
  if (kindOf(dtype) !== 'float' && !isSignedInt(dtype)) return codes;
  // Thousands of codes take too long to sort. The negative ones go first, and a float's magnitude rises with its code.
  const negatives = codes.length - firstIndex(codes.length, (at) => codes[at] >= 0x8000);
  codes.reverse().subarray(negatives).reverse();
  if (isSignedInt(dtype)) codes.subarray(0, negatives).reverse();
  return codes;
}

function momentsOf(distribution: Distribution): Moments {
  const { lows: values, total } = distribution;
  let sum = 0;
  for (let group = 0; group < values.length; group++) sum += values[group] * distribution.countOf(group);
  const mean = values.length === 1 ? values[0] : sum / total;
  let squares = 0;
  for (let group = 0; group < values.length; group++)
    squares += (values[group] - mean) * (values[group] - mean) * distribution.countOf(group);
  return { count: total, mean, std: Math.sqrt(squares / total) };
}
