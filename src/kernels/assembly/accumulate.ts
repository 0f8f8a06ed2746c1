// The figures of float32 values or of integers, which run on in the results from one block to the next. The plain twin is src/analysis/statistics/accumulate.ts.
import { countEightTops, countTops } from './count';
import { areFinite, COUNTERS, INPUT, resultAt, setResult, sumOfCounts, sumOfDoubles, upperHalf } from './memory';

/** The places of the results. */
const COUNT = 0;
const MEAN = 1;
const SQUARED_DEVIATIONS = 2;
const MIN = 3;
const MAX = 4;
const ZEROS = 5;
const NAN = 6;
const POS_INF = 7;
const NEG_INF = 8;
const TINY_NEGATIVE = 9;
const TINY_POSITIVE = 10;

/** Where the squared mean is no more than this many variances, plain sums lose no more than 4 bits of the variance. */
const MAX_CANCELLATION: f64 = 16;

export function startStats(): void {
  for (let index = 0; index <= TINY_POSITIVE; index++) setResult(index, 0);
  setResult(MIN, Infinity);
  setResult(MAX, -Infinity);
}

/** Takes a block of values, and adds their top 16 bits to the counters. */
export function accumulateFloat32(bytes: usize): void {
  const nearZero = countNearZero();
  // The loops take 32 bytes at a time, and NaN adds to no figure but its own.
  let padded = bytes;
  for (; padded % 32 !== 0; padded += 4) {
    store<f32>(padded, NaN, INPUT);
    add(NAN, -1);
  }
  if (padded > bytes) countTops(bytes);
  if (padded > bytes || (bytes > 0 && !countAndSum(bytes))) sumCarefully(padded);
  if (countNearZero() !== nearZero) tellZerosApart(padded);
}

function add(index: usize, amount: f64): void {
  setResult(index, resultAt(index) + amount);
}

function countNearZero(): u32 {
  return load<u32>(COUNTERS) + load<u32>(COUNTERS + (0x8000 << 2));
}

/** The smallest subnormals have the same top bits as 0 and -0. */
function tellZerosApart(bytes: usize): void {
  let zeros = i32x4.splat(0);
  let negative = zeros;
  let positive = zeros;
  const none = zeros;
  for (let at: usize = 0; at < bytes; at += 16) {
    const bits = v128.load(at, INPUT);
    const isZero = i32x4.eq(i32x4.shl(bits, 1), none);
    const top = i32x4.shr_u(bits, 16);
    zeros = i32x4.sub(zeros, isZero);
    negative = i32x4.sub(negative, v128.andnot(i32x4.eq(top, i32x4.splat(0x8000)), isZero));
    positive = i32x4.sub(positive, v128.andnot(i32x4.eq(top, none), isZero));
  }
  add(ZEROS, sumOfCounts(zeros));
  add(TINY_NEGATIVE, sumOfCounts(negative));
  add(TINY_POSITIVE, sumOfCounts(positive));
}

/**
 * In one loop, as counting and summing keep different parts of the processor busy. The sums are right for nearly all
 * weights. It adds none, and returns false, if there is a NaN or Inf, or the values lie far off zero.
 */
function countAndSum(bytes: usize): bool {
  let sum = f64x2.splat(0);
  let squares = sum;
  let min = v128.load(INPUT);
  let max = min;
  for (let at: usize = 0; at < bytes; at += 32) {
    const first = v128.load(at, INPUT);
    const second = v128.load(at, INPUT + 16);
    const a = f64x2.promote_low_f32x4(first);
    const b = f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT + 8));
    const c = f64x2.promote_low_f32x4(second);
    const d = f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT + 24));
    sum = f64x2.add(sum, f64x2.add(f64x2.add(a, b), f64x2.add(c, d)));
    const early = f64x2.add(f64x2.mul(a, a), f64x2.mul(b, b));
    squares = f64x2.add(squares, f64x2.add(early, f64x2.add(f64x2.mul(c, c), f64x2.mul(d, d))));
    min = f32x4.pmin(min, f32x4.pmin(first, second));
    max = f32x4.pmax(max, f32x4.pmax(first, second));
    inline.always(countEightTops(at));
  }
  const count = f64(bytes >> 2);
  const mean = sumOfDoubles(sum) / count;
  if (!(mean * mean <= MAX_CANCELLATION * (sumOfDoubles(squares) / count - mean * mean))) return false;
  addBlock(count, 0, sum, squares, paired(min, false), paired(max, true));
  return true;
}

/** Sums the distances from one of the values. That value stands in for NaN and Inf, where it adds nothing to any sum. */
function sumCarefully(bytes: usize): void {
  const shift = firstFinite(bytes);
  const wideShift = f64x2.splat(shift);
  const standIn = f32x4.splat(shift);
  let sum = f64x2.splat(0);
  let squares = sum;
  let min = standIn;
  let max = standIn;
  let nan = i32x4.splat(0);
  let posInf = nan;
  let negInf = nan;
  for (let at: usize = 0; at < bytes; at += 16) {
    const stored = v128.load(at, INPUT);
    const values = v128.bitselect(stored, standIn, areFinite(stored));
    const low = f64x2.sub(f64x2.promote_low_f32x4(values), wideShift);
    const high = f64x2.sub(f64x2.promote_low_f32x4(upperHalf(values)), wideShift);
    sum = f64x2.add(sum, f64x2.add(low, high));
    squares = f64x2.add(squares, f64x2.add(f64x2.mul(low, low), f64x2.mul(high, high)));
    min = f32x4.pmin(min, values);
    max = f32x4.pmax(max, values);
    nan = i32x4.sub(nan, f32x4.ne(stored, stored));
    posInf = i32x4.sub(posInf, f32x4.eq(stored, f32x4.splat(Infinity)));
    negInf = i32x4.sub(negInf, f32x4.eq(stored, f32x4.splat(-Infinity)));
  }
  add(NAN, sumOfCounts(nan));
  add(POS_INF, sumOfCounts(posInf));
  add(NEG_INF, sumOfCounts(negInf));
  const count = f64(bytes >> 2) - sumOfCounts(nan) - sumOfCounts(posInf) - sumOfCounts(negInf);
  if (count > 0) addBlock(count, shift, sum, squares, paired(min, false), paired(max, true));
}

function firstFinite(bytes: usize): f32 {
  for (let at: usize = 0; at < bytes; at += 4) if (isFinite(load<f32>(at, INPUT))) return load<f32>(at, INPUT);
  return 0;
}

/** Four float32 extremes as two float64. */
function paired(lanes: v128, greatest: bool): v128 {
  return f64x2.promote_low_f32x4(greatest ? f32x4.max(lanes, upperHalf(lanes)) : f32x4.min(lanes, upperHalf(lanes)));
}

/** Takes a block of 32-bit or 64-bit integers. Each is counted as the float32 that it is cut down to. */
export function accumulateIntegers(count: usize, wide: bool, signed: bool): void {
  if (count === 0) return;
  // They go two at a time, and a copy of the first adds to no sum.
  if (count % 2 !== 0 && wide) store<u64>(count << 3, load<u64>(INPUT), INPUT);
  else if (count % 2 !== 0) store<u32>(count << 2, load<u32>(INPUT), INPUT);
  const shift = f64x2.splat(f64x2.extract_lane(twoIntegers(0, wide, signed), 0));
  let sum = f64x2.splat(0);
  let squares = sum;
  let min = shift;
  let max = shift;
  for (let at: usize = 0; at < count; at += 2) {
    const values = inline.always(twoIntegers(at, wide, signed));
    const offsets = f64x2.sub(values, shift);
    sum = f64x2.add(sum, offsets);
    squares = f64x2.add(squares, f64x2.mul(offsets, offsets));
    min = f64x2.pmin(min, values);
    max = f64x2.pmax(max, values);
    v128.store64_lane(at << 2, f32x4.demote_f64x2_zero(v128.and(values, i64x2.splat(-1 << 45))), 0, INPUT);
  }
  const nearZero = countNearZero();
  countTops(count << 2);
  add(ZEROS, f64(countNearZero() - nearZero));
  addBlock(f64(count), f64x2.extract_lane(shift, 0), sum, squares, min, max);
}

function twoIntegers(at: usize, wide: bool, signed: bool): v128 {
  if (!wide) {
    const words = v128.load64_zero(at << 2, INPUT);
    return signed ? f64x2.convert_low_i32x4_s(words) : f64x2.convert_low_i32x4_u(words);
  }
  const words = v128.load(at << 3, INPUT);
  const highs = i32x4.shuffle(words, words, 1, 3, 1, 3);
  const high = signed ? f64x2.convert_low_i32x4_s(highs) : f64x2.convert_low_i32x4_u(highs);
  const low = f64x2.convert_low_i32x4_u(i32x4.shuffle(words, words, 0, 2, 0, 2));
  return f64x2.add(f64x2.mul(high, f64x2.splat(4294967296)), low);
}

/** By Chan's formula. No square of a float32 overflows a float64. */
function addBlock(count: f64, shift: f64, sum: v128, squares: v128, min: v128, max: v128): void {
  const offset = sumOfDoubles(sum) / count;
  const step = shift + offset - resultAt(MEAN);
  const share = count / (resultAt(COUNT) + count);
  const within = Math.max(0, sumOfDoubles(squares) - count * offset * offset);
  add(SQUARED_DEVIATIONS, within + step * step * resultAt(COUNT) * share);
  add(MEAN, step * share);
  add(COUNT, count);
  setResult(MIN, Math.min(resultAt(MIN), Math.min(f64x2.extract_lane(min, 0), f64x2.extract_lane(min, 1))));
  setResult(MAX, Math.max(resultAt(MAX), Math.max(f64x2.extract_lane(max, 0), f64x2.extract_lane(max, 1))));
}
