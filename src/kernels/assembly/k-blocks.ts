// The K-quants' blocks of 256 values. Each group's scale and offset is a small multiple of a float16 unit of the block's.
import { fromHalf, toHalf } from './cast';
import { errorOf, fitCentred, fitWithOffset, OFFSETS, regroup, SCALES, SCRATCH } from './k-fit';
import { bytesOf, clamped, greatestLane, integersOf, inverseOf, magnitudeOf, nibbles } from './lanes';
import { INPUT, SECOND_INPUT } from './memory';

const BLOCK_BYTES: usize = 1024;
/** A byte for each value. */
const CODES = SCRATCH;
/** The least float16. Near it a unit is rounded up, or the greatest scale would be cut by much. */
const LEAST_UNIT: f32 = 5.9604645e-8;

/** Stores a float16, and gives its value. */
function storeUnit(at: usize, lanes: v128): v128 {
  const sign = v128.and(lanes, i32x4.splat(0x80000000));
  const least = f32x4.splat(LEAST_UNIT);
  const raised = f32x4.mul(f32x4.pmax(f32x4.ceil(f32x4.div(f32x4.abs(lanes), least)), f32x4.splat(1)), least);
  const code = toHalf(v128.bitselect(v128.or(sign, raised), lanes, f32x4.lt(raised, f32x4.splat(64 * LEAST_UNIT))));
  v128.store16_lane(at, code, 0);
  return fromHalf(code);
}

function codesOf(values: usize, factor: v128, offset: v128, low: v128, high: v128): v128 {
  const scaled = f32x4.mul(f32x4.sub(v128.load(values), offset), factor);
  return inline.always(integersOf(inline.always(clamped(scaled, low, high))));
}

/** Of 16 values from `first` on, counted from `low`. */
function storeCodes(block: usize, first: usize, scale: v128, offset: v128, low: f32, high: f32): void {
  const at = block + 4 * first;
  const factor = inline.always(inverseOf(scale));
  const lows = f32x4.splat(low);
  const highs = f32x4.splat(high);
  const a = inline.always(codesOf(at, factor, offset, lows, highs));
  const b = inline.always(codesOf(at + 16, factor, offset, lows, highs));
  const c = inline.always(codesOf(at + 32, factor, offset, lows, highs));
  const d = inline.always(codesOf(at + 48, factor, offset, lows, highs));
  v128.store(CODES + first, i8x16.sub(inline.always(bytesOf(a, b, c, d)), i8x16.splat(i8(low))));
}

/** Replaces the scales and offsets of four groups by the multiples of the units that serve best, of those next to them. */
function chooseMultiples(four: usize, unit: v128, offsetUnit: v128, top: f32): void {
  const zero = f32x4.splat(0);
  const most = f32x4.splat(63);
  const scaleBelow = f32x4.floor(f32x4.div(v128.load(SCALES + 16 * four), unit));
  const offsetBelow = f32x4.floor(f32x4.div(v128.load(OFFSETS + 16 * four), offsetUnit));
  let least = f32x4.splat(Infinity);
  let bestScale = zero;
  let bestOffset = zero;
  for (let trial = 0; trial < 4; trial++) {
    const scale = inline.always(clamped(f32x4.add(scaleBelow, f32x4.splat(f32(trial & 1))), zero, most));
    const offset = inline.always(clamped(f32x4.add(offsetBelow, f32x4.splat(f32(trial >> 1))), zero, most));
    const error = inline.always(errorOf(four, 32, f32x4.mul(scale, unit), f32x4.mul(offset, offsetUnit), 0, top));
    const isBetter = f32x4.lt(error, least);
    least = f32x4.pmin(least, error);
    bestScale = v128.bitselect(scale, bestScale, isBetter);
    bestOffset = v128.bitselect(offset, bestOffset, isBetter);
  }
  v128.store(SCALES + 16 * four, bestScale);
  v128.store(OFFSETS + 16 * four, bestOffset);
}

/** A byte for each of four groups. */
function multiplesAt(at: usize): u32 {
  const lanes = inline.always(integersOf(v128.load(at)));
  return i32x4.extract_lane(inline.always(bytesOf(lanes, lanes, lanes, lanes)), 0);
}

/** The greatest magnitude, and for a block of zeros any other. */
function sizeOf(block: usize): v128 {
  return f32x4.pmax(inline.always(magnitudeOf(block, BLOCK_BYTES)), f32x4.splat(1e-20));
}

/** Writes the 16 bytes that q4_k and q5_k begin with, and leaves the codes. */
function withOffsets(block: usize, out: usize, top: f32): void {
  const size = sizeOf(block);
  const factor = inverseOf(size);
  for (let four: usize = 0; four < 2; four++) {
    regroup(block, four, 32, factor);
    fitWithOffset(four, top);
  }
  const perMultiple = f32x4.div(size, f32x4.splat(63));
  const scales = f32x4.pmax(v128.load(SCALES), v128.load(SCALES, 16));
  const offsets = f32x4.pmax(f32x4.abs(v128.load(OFFSETS)), f32x4.abs(v128.load(OFFSETS, 16)));
  const unit = storeUnit(out, f32x4.mul(greatestLane(scales), perMultiple));
  const offsetUnit = f32x4.neg(storeUnit(out + 2, f32x4.mul(greatestLane(offsets), perMultiple)));
  for (let four: usize = 0; four < 2; four++)
    chooseMultiples(four, f32x4.mul(unit, factor), f32x4.mul(offsetUnit, factor), top);

  // The last four groups keep their low bits in the third word, and their high bits above those of the first four.
  const lateScales = multiplesAt(SCALES + 16);
  const lateOffsets = multiplesAt(OFFSETS + 16);
  store<u32>(out, multiplesAt(SCALES) | ((lateScales & 0x30303030) << 2), 4);
  store<u32>(out, multiplesAt(OFFSETS) | ((lateOffsets & 0x30303030) << 2), 8);
  store<u32>(out, (lateScales & 0x0f0f0f0f) | ((lateOffsets & 0x0f0f0f0f) << 4), 12);
  for (let first: usize = 0; first < 256; first += 16) {
    const scale = f32x4.mul(unit, v128.load32_splat(SCALES + 4 * (first >> 5)));
    const offset = f32x4.mul(offsetUnit, v128.load32_splat(OFFSETS + 4 * (first >> 5)));
    inline.always(storeCodes(block, first, scale, offset, 0, top));
  }
}

/** Each run of `width` bytes has the low bits of as many codes, and above them those of the next. */
function storeNibbles(out: usize, width: usize): void {
  for (let at: usize = 0; at < 128; at += 16) {
    const codes = CODES + at + (at & ~(width - 1));
    v128.store(out + at, inline.always(nibbles(v128.load(codes), v128.load(codes + width))));
  }
}

/** Fills 32 bytes with the `bits` that lie above the low four, of each run of 32 codes in turn. */
function storeHighBits(out: usize, codes: usize, bits: i32): void {
  for (let at: usize = 0; at < 32; at += 16) {
    let packed = i32x4.splat(0);
    for (let shift = 0, run = codes + at; shift < 8; shift += bits, run += 32)
      packed = v128.or(packed, i16x8.shl(v128.and(i16x8.shr_u(v128.load(run), 4), i8x16.splat(3)), shift));
    v128.store(out + at, packed);
  }
}

export function q4_k(blocks: usize): void {
  for (let block: usize = 0; block < blocks; block++) {
    const out = SECOND_INPUT + 144 * block;
    withOffsets(INPUT + block * BLOCK_BYTES, out, 15);
    storeNibbles(out + 16, 32);
  }
}

export function q5_k(blocks: usize): void {
  for (let block: usize = 0; block < blocks; block++) {
    const out = SECOND_INPUT + 176 * block;
    withOffsets(INPUT + block * BLOCK_BYTES, out, 31);
    storeHighBits(out + 16, CODES, 1);
    storeNibbles(out + 48, 32);
  }
}

/** Writes the signed multiples and the unit of q6_k's 16 groups, and leaves the codes. */
function centred(block: usize, out: usize): void {
  const zero = f32x4.splat(0);
  const size = sizeOf(block);
  const factor = inverseOf(size);
  let above = zero;
  let below = zero;
  for (let four: usize = 0; four < 4; four++) {
    regroup(block, four, 16, factor);
    fitCentred(four);
    above = f32x4.pmax(above, v128.load(SCALES + 16 * four));
    below = f32x4.pmax(below, f32x4.neg(v128.load(SCALES + 16 * four)));
  }
  above = greatestLane(above);
  below = greatestLane(below);
  const extreme = v128.bitselect(above, f32x4.neg(below), f32x4.gt(above, below));
  const unit = storeUnit(out + 16, f32x4.div(f32x4.mul(extreme, size), f32x4.splat(-128)));
  const scaledUnit = f32x4.mul(unit, factor);
  for (let four: usize = 0; four < 4; four++) {
    const exact = f32x4.div(v128.load(SCALES + 16 * four), scaledUnit);
    const first = inline.always(clamped(f32x4.floor(exact), f32x4.splat(-128), f32x4.splat(126)));
    const second = f32x4.add(first, f32x4.splat(1));
    const ofFirst = inline.always(errorOf(four, 16, f32x4.mul(first, scaledUnit), zero, -32, 31));
    const ofSecond = inline.always(errorOf(four, 16, f32x4.mul(second, scaledUnit), zero, -32, 31));
    v128.store(SCALES + 16 * four, v128.bitselect(second, first, f32x4.lt(ofSecond, ofFirst)));
    store<u32>(out + 4 * four, multiplesAt(SCALES + 16 * four));
  }
  for (let first: usize = 0; first < 256; first += 16)
    inline.always(storeCodes(block, first, f32x4.mul(unit, v128.load32_splat(SCALES + (first >> 2))), zero, -32, 31));
}

export function q6_k(blocks: usize): void {
  for (let block: usize = 0; block < blocks; block++) {
    const out = SECOND_INPUT + 210 * block;
    centred(INPUT + block * BLOCK_BYTES, out + 192);
    storeNibbles(out, 64);
    storeHighBits(out + 128, CODES, 2);
    storeHighBits(out + 160, CODES + 128, 2);
  }
}
