import { areFinite, COUNTERS, INPUT, setResult, sumOfCounts, sumOfDoubles, upperHalf } from './memory';

function countCode(code: usize): void {
  store<u32>(code << 2, load<u32>(code << 2, COUNTERS) + 1, COUNTERS);
}

export function countBytes(bytes: usize): void {
  for (let at: usize = 0; at < bytes; at++) countCode(load<u8>(at, INPUT));
}

export function countHalves(bytes: usize): void {
  let at: usize = 0;
  for (; at + 8 <= bytes; at += 8) {
    const four = load<u64>(at, INPUT);
    countCode(usize(four & 0xffff));
    countCode(usize(four) >>> 16);
    countCode(usize((four >>> 32) & 0xffff));
    countCode(usize(four >>> 48));
  }
  for (; at < bytes; at += 2) countCode(load<u16>(at, INPUT));
}

/**
 * Counts the top 16 bits of float32 values, a multiple of 4 of them, and takes the sums that the plain twin in src/analysis does.
 * `shift` is one of the finite values, if there are any.
 */
export function accumulateSingles(bytes: usize, shift: f32): void {
  const wideShift = f64x2.splat(shift);
  let lowSum = f64x2.splat(0);
  let highSum = lowSum;
  let lowSquares = lowSum;
  let highSquares = lowSum;
  let min = f32x4.splat(shift);
  let max = min;
  let zeros = i32x4.splat(0);
  const zero = zeros;
  for (let at: usize = 0; at < bytes; at += 16) {
    const values = v128.load(at, INPUT);
    const low = f64x2.sub(f64x2.promote_low_f32x4(values), wideShift);
    const high = f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT + 8)), wideShift);
    lowSum = f64x2.add(lowSum, low);
    highSum = f64x2.add(highSum, high);
    lowSquares = f64x2.add(lowSquares, f64x2.mul(low, low));
    highSquares = f64x2.add(highSquares, f64x2.mul(high, high));
    min = f32x4.pmin(min, values);
    max = f32x4.pmax(max, values);
    zeros = i32x4.sub(zeros, f32x4.eq(values, zero));
    countCode(load<u16>(at, INPUT + 2));
    countCode(load<u16>(at, INPUT + 6));
    countCode(load<u16>(at, INPUT + 10));
    countCode(load<u16>(at, INPUT + 14));
  }
  setSums(f64x2.add(lowSum, highSum), f64x2.add(lowSquares, highSquares), min, max);
  setResult(4, sumOfCounts(zeros));
  for (let index = 5; index < 8; index++) setResult(index, 0);
  // Few blocks have NaN or Inf, so the loop above does not look for them.
  if (!isFinite(sumOfDoubles(f64x2.add(lowSum, highSum)))) accumulateFinite(bytes, shift);
}

/** Puts `shift` in the place of NaN and Inf, where it adds nothing to any sum. */
function accumulateFinite(bytes: usize, shift: f32): void {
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
  setSums(sum, squares, min, max);
  setResult(5, sumOfCounts(nan));
  setResult(6, sumOfCounts(posInf));
  setResult(7, sumOfCounts(negInf));
}

function setSums(sum: v128, squares: v128, min: v128, max: v128): void {
  min = f32x4.min(min, upperHalf(min));
  max = f32x4.max(max, upperHalf(max));
  setResult(0, sumOfDoubles(sum));
  setResult(1, sumOfDoubles(squares));
  setResult(2, Math.min(f32x4.extract_lane(min, 0), f32x4.extract_lane(min, 1)));
  setResult(3, Math.max(f32x4.extract_lane(max, 0), f32x4.extract_lane(max, 1)));
}
