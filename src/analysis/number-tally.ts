import type { DType } from '../core/dtype';
import { bytesOfView, toNumbers, viewAs, type Numbers } from '../core/elements';
import { Distribution } from './distribution';
import { sweep } from './sweep';
import { CounterPool, noFigures, type Tally } from './tally';

/** For tensors that are small enough to hold and sort, which makes their distribution exact. */
export class SortingTally implements Tally {
  readonly #dtype: DType;
  readonly #values: Float64Array;
  #filled = 0;

  constructor(dtype: DType, count: number) {
    this.#dtype = dtype;
    this.#values = new Float64Array(count);
  }

  add(elements: Uint8Array): void {
    const values = toNumbers(this.#dtype, elements);
    this.#values.set(values, this.#filled);
    this.#filled += values.length;
  }

  finish(): ReturnType<Tally['finish']> {
    const values = this.#values.subarray(0, this.#filled);
    const figures = noFigures();
    sweep(values, figures);
    return { figures, distribution: Distribution.ofSorted(values.sort()) };
  }
}

/** How a float's sign, exponent and first 7 mantissa bits are cut out of its top 32-bit word. */
interface Binning {
  pool: CounterPool;
  /** 32-bit words a value. */
  words: number;
  shift: number;
  cell: Numbers;
}

const SINGLE: Binning = { pool: new CounterPool(2 ** 16), words: 1, shift: 16, cell: new Float32Array(1) };
const DOUBLE: Binning = { pool: new CounterPool(2 ** 19), words: 2, shift: 13, cell: new Float64Array(1) };

/** For wide types. Counting top bits gives groups under 1% wide at every scale, with no need to know the range first. */
export class BinningTally implements Tally {
  readonly #dtype: DType;
  readonly #binning: Binning;
  readonly #counts: Float64Array;
  readonly #figures = noFigures();

  constructor(dtype: DType) {
    this.#dtype = dtype;
    this.#binning = dtype === 'float32' ? SINGLE : DOUBLE;
    this.#counts = this.#binning.pool.borrow();
  }

  add(elements: Uint8Array): void {
    const values = toNumbers(this.#dtype, elements);
    sweep(values, this.#figures);
    const bits = viewAs(Uint32Array, bytesOfView(values));
    const { words, shift } = this.#binning;
    const counts = this.#counts;
    for (let i = words - 1; i < bits.length; i += words) counts[bits[i] >>> shift]++;
  }

  finish(): ReturnType<Tally['finish']> {
    const { min, max, zeros } = this.#figures;
    const counts = this.#counts;
    const sign = counts.length / 2;
    const distribution = new Distribution();
    const add = (low: number, high: number, count: number): void => {
      if (count > 0) distribution.add(Math.max(low, min), Math.min(high, max), count);
    };
    // Zeros get a group of their own. The subnormals that share their bins follow, whichever their sign.
    const tiny = counts[0] + counts[sign] - zeros;
    for (let bin = min < 0 ? this.#binOf(-min) : 0; bin > 0; bin--) {
      if (counts[sign + bin] > 0) add(-this.#edge(bin + 1), -this.#edge(bin), counts[sign + bin]);
    }
    add(0, 0, zeros);
    add(-this.#edge(1), this.#edge(1), tiny);
    for (let bin = 1, last = max > 0 ? this.#binOf(max) : 0; bin <= last; bin++) {
      if (counts[bin] > 0) add(this.#edge(bin), this.#edge(bin + 1), counts[bin]);
    }
    this.#binning.pool.giveBack(counts.fill(0));
    return { figures: this.#figures, distribution };
  }

  #binOf(magnitude: number): number {
    const { cell, words, shift } = this.#binning;
    cell[0] = magnitude;
    return new Uint32Array(cell.buffer)[words - 1] >>> shift;
  }

  #edge(bin: number): number {
    const { cell, words, shift } = this.#binning;
    new Uint32Array(cell.buffer).fill(0)[words - 1] = bin << shift;
    return cell[0];
  }
}
