// Blocks of 32 values. Each step is the float32 operation that ggml does, so the bytes are the same as its own.
import { toHalf } from './cast';
import { bytesOf, greatestLane, integersOf, inverseOf, magnitudeOf, nibbles } from './lanes';
import { INPUT, SECOND_INPUT } from './memory';

const BLOCK_BYTES: usize = 128;

function storeHalf(at: usize, lanes: v128): void {
  v128.store16_lane(at, inline.always(toHalf(lanes)), 0);
}

/** Halves go away from zero. */
function rounded(values: usize, factor: v128): v128 {
  const scaled = f32x4.mul(v128.load(values), factor);
  const almostHalf = v128.or(v128.and(scaled, i32x4.splat(0x80000000)), i32x4.splat(0x3effffff));
  return inline.always(integersOf(f32x4.trunc(f32x4.add(scaled, almostHalf))));
}

export function q8_0(blocks: usize): void {
  for (let block: usize = 0; block < blocks; block++) {
    const values = INPUT + block * BLOCK_BYTES;
    const out = SECOND_INPUT + block * 34;
    const scale = f32x4.div(inline.always(magnitudeOf(values, BLOCK_BYTES)), f32x4.splat(127));
    const factor = inline.always(inverseOf(scale));
    inline.always(storeHalf(out, scale));
    for (let half: usize = 0; half < 2; half++) {
      const at = values + 64 * half;
      const a = inline.always(rounded(at, factor));
      const b = inline.always(rounded(at + 16, factor));
      const c = inline.always(rounded(at + 32, factor));
      const d = inline.always(rounded(at + 48, factor));
      v128.store(out + 16 * half, inline.always(bytesOf(a, b, c, d)), 2);
    }
  }
}

/** The greatest of a block's values times `sign`, in every lane. */
function greatestOf(values: usize, sign: f32): v128 {
  const signs = f32x4.splat(sign);
  let top = f32x4.mul(v128.load(values), signs);
  for (let at = values + 16; at < values + BLOCK_BYTES; at += 16)
    top = f32x4.pmax(top, f32x4.mul(v128.load(at), signs));
  return inline.always(greatestLane(top));
}

/** The first value of the greatest magnitude, with its sign. */
function extremeOf(values: usize): v128 {
  const top = inline.always(magnitudeOf(values, BLOCK_BYTES));
  if (i32x4.extract_lane(top, 0) === 0) return top;
  let places = 0;
  for (let at = 0; at < 32; at += 4)
    places |= i32x4.bitmask(f32x4.eq(f32x4.abs(v128.load(values + 4 * at)), top)) << at;
  return v128.load32_splat(values + 4 * ctz(places));
}

function truncated(values: usize, least: v128, factor: v128, offset: v128): v128 {
  const scaled = f32x4.add(f32x4.mul(f32x4.sub(v128.load(values), least), factor), offset);
  return inline.always(integersOf(f32x4.trunc(scaled)));
}

/** Of 16 values. */
function codesOf(values: usize, least: v128, factor: v128, offset: v128, bits: i32): v128 {
  const a = inline.always(truncated(values, least, factor, offset));
  const b = inline.always(truncated(values + 16, least, factor, offset));
  const c = inline.always(truncated(values + 32, least, factor, offset));
  const d = inline.always(truncated(values + 48, least, factor, offset));
  return i8x16.min_s(inline.always(bytesOf(a, b, c, d)), i8x16.splat(bits === 5 ? 31 : 15));
}

/** The fifth bits, if there are any, and then the low four. */
function storeCodes(out: usize, values: usize, least: v128, scale: v128, offset: f32, bits: i32): void {
  const factor = inline.always(inverseOf(scale));
  const first = inline.always(codesOf(values, least, factor, f32x4.splat(offset), bits));
  const second = inline.always(codesOf(values + 64, least, factor, f32x4.splat(offset), bits));
  if (bits === 5) store<u32>(out, i8x16.bitmask(i16x8.shl(first, 3)) | (i8x16.bitmask(i16x8.shl(second, 3)) << 16));
  v128.store(out + (bits === 5 ? 4 : 0), inline.always(nibbles(first, second)));
}

/** The extreme value takes code 0, and zero the middle one. */
function centred(blocks: usize, bits: i32): void {
  const middle = f32(1 << (bits - 1));
  for (let block: usize = 0; block < blocks; block++) {
    const values = INPUT + block * BLOCK_BYTES;
    const out = SECOND_INPUT + block * (2 + 4 * bits);
    const scale = f32x4.div(inline.always(extremeOf(values)), f32x4.splat(-middle));
    inline.always(storeHalf(out, scale));
    inline.always(storeCodes(out + 2, values, f32x4.splat(0), scale, middle + 0.5, bits));
  }
}

export function q4_0(blocks: usize): void {
  inline.always(centred(blocks, 4));
}

export function q5_0(blocks: usize): void {
  inline.always(centred(blocks, 5));
}

export function q5_1(blocks: usize): void {
  for (let block: usize = 0; block < blocks; block++) {
    const values = INPUT + block * BLOCK_BYTES;
    const out = SECOND_INPUT + block * 24;
    const least = f32x4.neg(greatestOf(values, -1));
    const scale = f32x4.div(f32x4.sub(greatestOf(values, 1), least), f32x4.splat(31));
    storeHalf(out, scale);
    storeHalf(out + 2, least);
    inline.always(storeCodes(out + 4, values, least, scale, 0.5, 5));
  }
}
