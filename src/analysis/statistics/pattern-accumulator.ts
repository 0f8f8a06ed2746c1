import { entryOf, sumOf } from '../../core/collections';
import type { DType } from '../../core/model/dtype';
import { codesOf } from '../../core/tensor/elements';
import { valueTable } from '../../core/tensor/narrow-types';
import { CounterPool } from './counters';
import { DistributionBuilder, type Distribution } from './distribution';
import type { Moments } from './moments';
import { noFigures, type Accumulator } from './accumulator';

const pool = new CounterPool(2 ** 16);
const ascendingCodes = new Map<DType, Uint16Array>();

/** For types of 8 and 16 bits. It only counts bit patterns, from which every figure follows exactly. */
export class PatternAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #counters = pool.borrow();

  constructor(dtype: DType) {
    this.#dtype = dtype;
  }

  add(elements: Uint8Array): void {
    const codes = codesOf(this.#dtype, elements);
    const { kernels, live } = this.#counters;
    this.#counters.makeRoom(codes.length);
    if (kernels) kernels.feed(codes, codes instanceof Uint8Array ? kernels.run.countBytes : kernels.run.countHalves);
    else for (let i = 0; i < codes.length; i++) live[codes[i]]++;
  }

  finish(): ReturnType<Accumulator['finish']> {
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

function sortCodes(table: Float32Array): Uint16Array {
  const rank = (code: number): number => (Number.isNaN(table[code]) ? Infinity : table[code]);
  return new Uint16Array(table.length).map((_, code) => code).sort((a, b) => rank(a) - rank(b) || a - b);
}

function momentsOf(distribution: Distribution): Moments {
  const { lows: values, total } = distribution;
  const meanOf = (term: (value: number) => number): number =>
    sumOf(values.keys(), (group) => term(values[group]) * distribution.countOf(group)) / total;
  const mean = values.length === 1 ? values[0] : meanOf((value) => value);
  return { count: total, mean, std: Math.sqrt(meanOf((value) => (value - mean) ** 2)) };
}
