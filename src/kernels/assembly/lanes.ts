// What the quantizers do across the lanes of a vector.
import { INPUT } from './memory';

/** In every lane. */
export function greatestLane(lanes: v128): v128 {
  const halves = f32x4.pmax(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return f32x4.pmax(halves, f32x4.shuffle(halves, halves, 1, 0, 3, 2));
}

/** Of `bytes` of float32 values, in every lane. Compared as integers, a NaN is greater than any number. */
export function magnitudeOf(values: usize, bytes: usize): v128 {
  const mask = i32x4.splat(0x7fffffff);
  let top = i32x4.splat(0);
  for (let at = values; at < values + bytes; at += 64) {
    const first = i32x4.max_s(v128.and(v128.load(at), mask), v128.and(v128.load(at, 16), mask));
    const second = i32x4.max_s(v128.and(v128.load(at, 32), mask), v128.and(v128.load(at, 48), mask));
    top = i32x4.max_s(top, i32x4.max_s(first, second));
  }
  top = i32x4.max_s(top, i32x4.shuffle(top, top, 2, 3, 0, 1));
  return i32x4.max_s(top, i32x4.shuffle(top, top, 1, 0, 3, 2));
}

export function greatestMagnitude(count: usize): f32 {
  return f32x4.extract_lane(magnitudeOf(INPUT, count << 2), 0);
}

/** Zero where it is not finite. */
export function inverseOf(lanes: v128): v128 {
  const inverse = f32x4.div(f32x4.splat(1), lanes);
  return v128.and(inverse, f32x4.lt(f32x4.abs(inverse), f32x4.splat(Infinity)));
}

export function clamped(lanes: v128, low: v128, high: v128): v128 {
  return f32x4.pmin(f32x4.pmax(lanes, low), high);
}

/** The nearest integers, for small numbers: the last place of 1.5 * 2^23 is 1. It is quicker than a conversion. */
export function integersOf(lanes: v128): v128 {
  const shift = f32x4.splat(12582912);
  return i32x4.sub(f32x4.add(lanes, shift), shift);
}

export function bytesOf(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
}

/** The low four bits of each byte of both. */
export function nibbles(low: v128, high: v128): v128 {
  return v128.bitselect(low, i16x8.shl(high, 4), i8x16.splat(15));
}
