import { isIntegral, type DType } from '../../core/model/dtype';
import { bytesOfView, toNumbers, viewAs, type Numbers } from '../../core/tensor/elements';
import { sharedKernels } from '../../kernels/kernels';
import { isNarrow } from '../../core/tensor/narrow-types';
import { CounterPool, type Counters } from './counters';
import { Distribution, DistributionBuilder } from './distribution';
import { accumulate, accumulateSingles, BLOCK } from './accumulate';
import { noFigures, type Accumulator } from './accumulator';

/** Making a typed array costs more than sorting a few hundred values, so one of each kind is kept. */
const spareArrays = new Map<typeof Float32Array | typeof Float64Array, Numbers>();
const SPARE_LENGTH = 4096;

/** For tensors that are small enough to hold and sort, which makes their distribution exact. */
export class SortingAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #Type: typeof Float32Array | typeof Float64Array;
  readonly #values: Numbers;
  #filled = 0;

  constructor(dtype: DType, count: number) {
    this.#dtype = dtype;
    const Type = (this.#Type = dtype === 'float32' || isNarrow(dtype) ? Float32Array : Float64Array);
    this.#values = count > SPARE_LENGTH ? new Type(count) : (spareArrays.get(Type) ?? new Type(SPARE_LENGTH));
    spareArrays.delete(Type);
  }

  add(elements: Uint8Array): void {
    const values = toNumbers(this.#dtype, elements);
    this.#values.set(values, this.#filled);
    this.#filled += values.length;
  }

  finish(): ReturnType<Accumulator['finish']> {
    const values = this.#values.subarray(0, this.#filled);
    const figures = noFigures();
    accumulate(values, figures);
    const distribution = Distribution.ofSorted(sorted(values));
    if (this.#values.length === SPARE_LENGTH) spareArrays.set(this.#Type, this.#values);
    return { figures, distribution };
  }
}

/** The result is valid only until a kernel runs again. NaNs may be at either end. */
function sorted(values: Numbers): Numbers {
  if (!sharedKernels || values instanceof Float64Array || values.byteLength > sharedKernels.input.length)
    return values.sort();
  const singles = viewAs(Float32Array, sharedKernels.input.subarray(0, values.byteLength));
  singles.set(values);
  sharedKernels.run.sortSingles(values.byteLength);
  return singles;
}

/** How a float's sign, exponent and first 7 mantissa bits are cut out of its top 32-bit word. */
interface Binning {
  pool: CounterPool;
  /** 32-bit words a value. */
  words: number;
  shift: number;
  /** One value, and the same bytes as words. */
  cell: Numbers;
  cellWords: Uint32Array;
}

function binningOf(cell: Numbers, shift: number): Binning {
  const cellWords = new Uint32Array(cell.buffer);
  return { pool: new CounterPool(2 ** (32 - shift)), words: cellWords.length, shift, cell, cellWords };
}

const SINGLE = binningOf(new Float32Array(1), 16);
const DOUBLE = binningOf(new Float64Array(1), 13);

function countTopBits(bits: Int32Array, words: number, shift: number, counts: Uint32Array): void {
  for (let i = words - 1; i < bits.length; i += words) counts[bits[i] >>> shift]++;
}

/** For wide types. Counting top bits gives groups under 1% wide at every scale, with no need to know the range first. */
export class BinningAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #binning: Binning;
  readonly #counters: Counters;
  readonly #figures = noFigures();
  /** Values are summed in blocks of one length, so that not even the last bit depends on how they were read. */
  readonly #block: Numbers;
  #filled = 0;
  /** The smallest subnormals share the bins of 0 and -0, and are counted apart from them. */
  readonly #tiny = { negative: 0, positive: 0 };

  constructor(dtype: DType) {
    this.#dtype = dtype;
    this.#binning = dtype === 'float32' ? SINGLE : DOUBLE;
    this.#counters = this.#binning.pool.borrow();
    const input = this.#counters.kernels?.input;
    this.#block = input ? viewAs(Float32Array, input) : new (dtype === 'float32' ? Float32Array : Float64Array)(BLOCK);
  }

  add(elements: Uint8Array): void {
    const values = toNumbers(this.#dtype, elements);
    for (let at = 0; at < values.length;) {
      const piece = values.subarray(at, at + this.#block.length - this.#filled);
      this.#block.set(piece, this.#filled);
      at += piece.length;
      this.#filled += piece.length;
      if (this.#filled === this.#block.length) this.#takeBlock();
    }
  }

  #takeBlock(): void {
    const values = this.#block.subarray(0, this.#filled);
    this.#filled = 0;
    const counters = this.#counters;
    counters.makeRoom(values.length);
    const fours = counters.kernels ? values.length - (values.length % 4) : 0;
    if (counters.kernels) accumulateSingles(counters.kernels, values.subarray(0, fours), this.#figures);
    const rest = values.subarray(fours);
    accumulate(rest, this.#figures);
    countTopBits(viewAs(Int32Array, bytesOfView(rest)), this.#binning.words, this.#binning.shift, counters.live);
    const tiny = counters.at(0) + counters.at(counters.live.length / 2) - this.#figures.zeros;
    if (tiny > this.#tiny.negative + this.#tiny.positive) this.#countTiny(values);
  }

  finish(): ReturnType<Accumulator['finish']> {
    this.#takeBlock();
    const { min, max, zeros } = this.#figures;
    const counts = this.#counters.totals();
    const sign = counts.length / 2;
    const groups = new DistributionBuilder();
    const add = (low: number, high: number, count: number): void => {
      if (count > 0) groups.add(Math.max(low, min), Math.min(high, max), count);
    };
    // A bin stops short of the next one's edge, so a small integer has a group to itself.
    const outerEdge = (bin: number): number =>
      isIntegral(this.#dtype) ? Math.ceil(this.#edge(bin + 1)) - 1 : this.#edge(bin + 1);
    for (let bin = min < 0 ? this.#binOf(-min) : 0; bin > 0; bin--) {
      if (counts[sign + bin] > 0) add(-outerEdge(bin), -this.#edge(bin), counts[sign + bin]);
    }
    add(-this.#edge(1), 0, this.#tiny.negative);
    add(0, 0, zeros);
    add(0, this.#edge(1), this.#tiny.positive);
    for (let bin = 1, last = max > 0 ? this.#binOf(max) : 0; bin <= last; bin++) {
      if (counts[bin] > 0) add(this.#edge(bin), outerEdge(bin), counts[bin]);
    }
    this.#binning.pool.giveBack(this.#counters);
    return { figures: this.#figures, distribution: groups.build() };
  }

  #countTiny(values: Numbers): void {
    const edge = this.#edge(1);
    for (let i = 0; i < values.length; i++) {
      if (values[i] !== 0 && Math.abs(values[i]) < edge) this.#tiny[values[i] < 0 ? 'negative' : 'positive']++;
    }
  }

  #binOf(magnitude: number): number {
    const { cell, cellWords, words, shift } = this.#binning;
    cell[0] = magnitude;
    return cellWords[words - 1] >>> shift;
  }

  #edge(bin: number): number {
    const { cell, cellWords, words, shift } = this.#binning;
    cellWords[0] = 0;
    cellWords[words - 1] = bin << shift;
    return cell[0];
  }
}
