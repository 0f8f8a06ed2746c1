import { entryOf } from '../../core/collections';
import type { DType } from '../../core/model/dtype';
import { codesOf } from '../../core/tensor/elements';
import { valueTable } from '../../core/tensor/narrow-types';
import { CounterPool } from './counters';
import { DistributionBuilder, type Distribution } from './distribution';
import type { Moments } from './moments';
import { noFigures, type Accumulated, type Accumulator, type Follower } from './accumulator';

const pool = new CounterPool(2 ** 16);
const ascendingCodes = new Map<DType, Uint16Array>();

/** For types of 8 and 16 bits. It only counts bit patterns, from which every figure follows exactly. */
export class PatternAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #counters = pool.borrow();

  constructor(dtype: DType) {
    this.#dtype = dtype;
  }

  add(elements: Uint8Array, follower?: Follower): void {
    const codes = codesOf(this.#dtype, elements);
    const { kernels, live } = this.#counters;
    this.#counters.makeRoom(codes.length);
    if (!kernels) {
      for (let i = 0; i < codes.length; i++) live[codes[i]]++;
      return follower?.add(elements);
    }
    const count = codes instanceof Uint8Array ? kernels.run.countBytes : kernels.run.countHalves;
    kernels.feed(codes, (bytes) => {
      count(bytes);
      follower?.add(kernels.input.subarray(0, bytes), kernels);
    });
  }

  finish(): Accumulated {
    const table = valueTable(this.#dtype);
    const counts = this.#counters.totals();
    const figures = noFigures();
    const groups = new DistributionBuilder();
    const codes = entryOf(ascendingCodes, this.#dtype, () => sortCodes(table));
    for (let i = 0; i < codes.length; i++) {
      const count = counts[codes[i]];
      if (count === 0) continue;
      const value = table[codes[i]];
      if (Number.isFinite(value)) groups.add(value, value, count);
      else figures[Number.isNaN(value) ? 'nan' : value > 0 ? 'posInf' : 'negInf'] += count;
      if (value === 0) figures.zeros += count;
    }
    pool.giveBack(this.#counters);
    const distribution = groups.build();
    const { lows } = distribution;
    if (lows.length === 0) return { figures, distribution };
    return {
      figures: { ...figures, min: lows[0], max: lows[lows.length - 1], moments: momentsOf(distribution) },
      distribution,
    };
  }
}

/** Each code goes into one number with its value's rank, since a sort that calls back takes ten times as long. */
function sortCodes(table: Float32Array): Uint16Array {
  const bits = new Int32Array(table.buffer);
  const keys = new Float64Array(table.length);
  for (let code = 0; code < keys.length; code++) {
    const rank = bits[code] < 0 ? -(bits[code] & 0x7fffffff) : bits[code];
    keys[code] = rank * 2 ** 16 + code;
  }
  // Storing a number keeps its low 16 bits.
  return new Uint16Array(keys.sort());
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
