// The fixed places in memory through which src/kernels/kernels.ts and the kernels talk. Nothing is allocated.

/** The most bytes that a call takes. With the counters they stay in the processor's cache. */
export const INPUT_BYTES: i32 = 1 << 16;

/** A kernel's results, as float64. */
export const RESULTS: usize = 1 << 10;
export const TABLES: usize = 1 << 11;
/** 65,536 counters of 32 bits. */
export const COUNTERS: usize = 1 << 16;
/** The 8 KiB before it are always zero. */
export const INPUT: usize = COUNTERS + (1 << 18) + (1 << 13);
export const SECOND_INPUT: usize = INPUT + INPUT_BYTES;
/** Each has room for 2^20 float32. The system gives a page no memory until it is used. */
export const ROW_SUMS: usize = 1 << 19;
export const COLUMN_SUMS: usize = ROW_SUMS + (1 << 22);
/** Each has room for a tile of 2^18 values of 32 bits. They are staggered, so as not to compete for the same cache lines. */
const TILE_BYTES: usize = (1 << 20) + 1088;
export const TILE_CODES: usize = COLUMN_SUMS + (1 << 22);
export const TILE_ZEROS: usize = TILE_CODES + TILE_BYTES;
export const TILE_SCALES: usize = TILE_ZEROS + TILE_BYTES;
export const TILE_VALUES: usize = TILE_SCALES + TILE_BYTES;

export function setResult(index: usize, value: f64): void {
  store<f64>(RESULTS + 8 * index, value);
}

export function resultAt(index: usize): f64 {
  return load<f64>(RESULTS + 8 * index);
}

export function sumOfDoubles(lanes: v128): f64 {
  return f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1);
}

/** For lanes that began at zero and had masks subtracted: how many of those were set. */
export function sumOfCounts(lanes: v128): f64 {
  return sumOfDoubles(f64x2.convert_low_i32x4_s(i32x4.add(lanes, upperHalf(lanes))));
}

export function upperHalf(lanes: v128): v128 {
  return i64x2.shuffle(lanes, lanes, 1, 1);
}

export function areFinite(values: v128): v128 {
  return f32x4.lt(f32x4.abs(values), f32x4.splat(Infinity));
}
