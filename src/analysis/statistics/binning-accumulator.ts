import { bytesOf, isIntegral, isSignedInt, type DType } from '../../core/model/dtype';
import { firstIndex } from '../../core/search';
import { bytesOfView, toNumbers, viewAs, type Numbers } from '../../core/tensor/elements';
import { sharedKernels, type Kernels } from '../../kernels/kernels';
import { accumulate, BLOCK } from './accumulate';
import { emptyStats, type Accumulator, type RunningStats } from './accumulator';
import { CounterPool, type Counters } from './counters';
import { DistributionBuilder, type Distribution } from './distribution';

const MANTISSA_BITS = 7;

/** How a float's sign, exponent and first mantissa bits are cut out of its top 32-bit word. */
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

const FLOAT32 = binningOf(new Float32Array(1), 16);
const FLOAT64 = binningOf(new Float64Array(1), 13);

function edgeOf({ cell, cellWords, words, shift }: Binning, bin: number): number {
  cellWords[0] = 0;
  cellWords[words - 1] = bin << shift;
  return cell[0];
}

/** The smallest subnormals share the bins of 0 and -0, and are counted apart from them. */
interface Tiny {
  negative: number;
  positive: number;
}

/**
 * For wide types. Counting top bits gives groups under 1% wide at every scale, with no need to know the range first.
 * Values are summed in blocks of one length, so that not even the last bit depends on how they were read.
 */
export function binningAccumulator(dtype: DType): Accumulator {
  const binning = dtype === 'float32' || (sharedKernels && isIntegral(dtype)) ? FLOAT32 : FLOAT64;
  const counters = binning.pool.borrow();
  return counters.kernels ? inKernels(dtype, counters.kernels, counters) : withoutKernels(dtype, binning, counters);
}

function inKernels(dtype: DType, kernels: Kernels, counters: Counters): Accumulator {
  const { input, run } = kernels;
  const unit = bytesOf(dtype);
  const isSigned = isSignedInt(dtype);
  let filled = 0;
  const takeBlock = (): void => {
    if (dtype === 'float32') run.accumulateFloat32(filled);
    else run.accumulateIntegers(filled / unit, unit === 8, isSigned);
    filled = 0;
  };
  run.startStats();
  return {
    add(elements, observer) {
      for (let at = 0; at < elements.length;) {
        const piece = elements.subarray(at, at + input.length - filled);
        input.set(piece, filled);
        observer?.add(piece.length === input.length ? input : input.subarray(filled, filled + piece.length), kernels);
        at += piece.length;
        filled += piece.length;
        if (filled === input.length) takeBlock();
      }
    },
    finish() {
      takeBlock();
      const [count, mean, deviations, min, max, zeros, nan, posInf, negInf, negative, positive] = kernels.results;
      const moments = { count, mean, std: count > 0 ? Math.sqrt(deviations / count) : 0 };
      const stats = { nan, posInf, negInf, zeros, min, max, moments };
      return { stats, distribution: takeDistribution(dtype, FLOAT32, counters, stats, { negative, positive }) };
    },
  };
}

function withoutKernels(dtype: DType, binning: Binning, counters: Counters): Accumulator {
  const block = new (dtype === 'float32' ? Float32Array : Float64Array)(BLOCK);
  const { counts } = counters;
  const stats = emptyStats();
  const tiny = { negative: 0, positive: 0 };
  let filled = 0;
  const takeBlock = (): void => {
    const values = block.subarray(0, filled);
    filled = 0;
    accumulate(values, stats);
    countTopBits(viewAs(Int32Array, bytesOfView(values)), binning, counts);
    const nearZero = counts[0] + counts[counts.length / 2];
    if (nearZero > stats.zeros + tiny.negative + tiny.positive) countTiny(values, edgeOf(binning, 1), tiny);
  };
  return {
    add(elements, observer) {
      observer?.add(elements);
      const values = toNumbers(dtype, elements);
      for (let at = 0; at < values.length;) {
        const piece = values.subarray(at, at + BLOCK - filled);
        block.set(piece, filled);
        at += piece.length;
        filled += piece.length;
        if (filled === BLOCK) takeBlock();
      }
    },
    finish() {
      takeBlock();
      return { stats, distribution: takeDistribution(dtype, binning, counters, stats, tiny) };
    },
  };
}

function countTopBits(bits: Int32Array, { words, shift }: Binning, counts: Uint32Array): void {
  for (let i = words - 1; i < bits.length; i += words) counts[bits[i] >>> shift]++;
}

function countTiny(values: Numbers, edge: number, tiny: Tiny): void {
  for (let i = 0; i < values.length; i++) {
    if (values[i] !== 0 && Math.abs(values[i]) < edge) tiny[values[i] < 0 ? 'negative' : 'positive']++;
  }
}

/** Gives the counters back. */
function takeDistribution(
  dtype: DType,
  binning: Binning,
  counters: Counters,
  { min, max, zeros }: RunningStats,
  tiny: Tiny,
): Distribution {
  const { counts } = counters;
  const sign = counts.length / 2;
  const used = counters.used();
  const bins = (from: number, to: number): Int32Array =>
    used.subarray(...[from, to].map((bin) => firstIndex(used.length, (at) => used[at] >= bin)));
  const groups = new DistributionBuilder(used.length + 3);
  const add = (low: number, high: number, count: number): void => {
    if (count > 0) groups.add(Math.max(low, min), Math.min(high, max), count);
  };
  const infinity = sign - 2 ** MANTISSA_BITS;
  const integral = isIntegral(dtype);
  addBins(groups, binning, counts, bins(sign + 1, sign + infinity).toReversed(), integral, min, max);
  add(-edgeOf(binning, 1), 0, tiny.negative);
  add(0, 0, zeros);
  add(0, edgeOf(binning, 1), tiny.positive);
  addBins(groups, binning, counts, bins(1, infinity), integral, min, max);
  binning.pool.giveBack(counters);
  return groups.build();
}

function addBins(
  groups: DistributionBuilder,
  binning: Binning,
  counts: Uint32Array,
  bins: Int32Array,
  integral: boolean,
  min: number,
  max: number,
): void {
  for (let at = 0; at < bins.length; at++) {
    const inner = edgeOf(binning, bins[at]);
    const next = edgeOf(binning, bins[at] + 1);
    // A bin stops short of the next one's edge, so a small integer has a group to itself.
    const outer = integral ? Math.sign(next) * (Math.ceil(Math.abs(next)) - 1) : next;
    groups.add(Math.max(Math.min(inner, outer), min), Math.min(Math.max(inner, outer), max), counts[bins[at]]);
  }
}
