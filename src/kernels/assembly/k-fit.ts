// Finds the scale and the offset of each group of values in a K-quant's block: value = scale * code + offset.
// Four groups are fitted at once, one in each lane, so that no sum crosses lanes. The error is weighted by magnitude,
// as a model depends most on its large weights.
import { clamped } from './lanes';
import { TABLES } from './memory';

/** The block's 256 values, regrouped, and their weights. */
const VALUES = TABLES;
const WEIGHTS_AFTER: usize = 1024;
/** A float32 for each group. */
export const SCALES = VALUES + 2048;
export const OFFSETS = SCALES + 64;
export const SCRATCH = OFFSETS + 64;

/** The block is divided by its greatest magnitude, and what is less than this beside it counts as zero. */
const TINY: f32 = 1e-9;
const SPANS_TRIED = 7;
const REFINEMENTS = 2;

/** Where the vectors of four groups of `size` values begin. */
function placeOf(four: usize, size: usize): usize {
  return VALUES + 16 * size * four;
}

/** Transposes four groups, and multiplies them by `factor`. */
export function regroup(block: usize, four: usize, size: usize, factor: v128): void {
  const start = placeOf(four, size);
  for (let at: usize = 0; at < 4 * size; at += 16) {
    const from = block + 16 * size * four + at;
    const a = v128.load(from);
    const b = v128.load(from + 4 * size);
    const c = v128.load(from + 8 * size);
    const d = v128.load(from + 12 * size);
    const abLow = f32x4.shuffle(a, b, 0, 4, 1, 5);
    const abHigh = f32x4.shuffle(a, b, 2, 6, 3, 7);
    const cdLow = f32x4.shuffle(c, d, 0, 4, 1, 5);
    const cdHigh = f32x4.shuffle(c, d, 2, 6, 3, 7);
    const to = start + 4 * at;
    v128.store(to, f32x4.mul(i64x2.shuffle(abLow, cdLow, 0, 2), factor));
    v128.store(to, f32x4.mul(i64x2.shuffle(abLow, cdLow, 1, 3), factor), 16);
    v128.store(to, f32x4.mul(i64x2.shuffle(abHigh, cdHigh, 0, 2), factor), 32);
    v128.store(to, f32x4.mul(i64x2.shuffle(abHigh, cdHigh, 1, 3), factor), 48);
  }
  let squares = f32x4.splat(0);
  for (let at = start; at < start + 16 * size; at += 16)
    squares = f32x4.add(squares, f32x4.mul(v128.load(at), v128.load(at)));
  const rms = f32x4.pmax(f32x4.sqrt(f32x4.div(squares, f32x4.splat(f32(size)))), f32x4.splat(TINY));
  for (let at = start; at < start + 16 * size; at += 16)
    v128.store(at, f32x4.add(rms, f32x4.abs(v128.load(at))), WEIGHTS_AFTER);
}

/** For groups of 32 with codes from 0 to `top`. The offset cannot be above zero. */
export function fitWithOffset(four: usize, top: f32): void {
  const start = placeOf(four, 32);
  const zero = f32x4.splat(0);
  const tops = f32x4.splat(top);
  let least = zero;
  let greatest = v128.load(start);
  let sumW = zero;
  let sumX = zero;
  for (let at = start; at < start + 512; at += 16) {
    const x = v128.load(at);
    const w = v128.load(at, WEIGHTS_AFTER);
    least = f32x4.pmin(least, x);
    greatest = f32x4.pmax(greatest, x);
    sumW = f32x4.add(sumW, w);
    sumX = f32x4.add(sumX, f32x4.mul(w, x));
  }
  const span = f32x4.pmax(f32x4.sub(greatest, least), f32x4.splat(TINY));
  let bestScale = f32x4.div(span, tops);
  let bestOffset = least;
  let bestGain = f32x4.splat(-Infinity);

  // Each trial rounds to a grid, and then moves the grid by least squares. The last ones start from the best so far.
  for (let trial = 0; trial < SPANS_TRIED + REFINEMENTS; trial++) {
    const isRefinement = trial >= SPANS_TRIED;
    const steps = f32x4.splat(top + 0.3 * f32(trial - SPANS_TRIED / 2));
    const factor = isRefinement ? f32x4.div(f32x4.splat(1), bestScale) : f32x4.div(steps, span);
    const origin = isRefinement ? bestOffset : least;
    let sumQ = zero;
    let sumQQ = zero;
    let sumQX = zero;
    for (let at = start; at < start + 512; at += 16) {
      const x = v128.load(at);
      const q = inline.always(clamped(f32x4.nearest(f32x4.mul(f32x4.sub(x, origin), factor)), zero, tops));
      const wq = f32x4.mul(v128.load(at, WEIGHTS_AFTER), q);
      sumQ = f32x4.add(sumQ, wq);
      sumQQ = f32x4.add(sumQQ, f32x4.mul(wq, q));
      sumQX = f32x4.add(sumQX, f32x4.mul(wq, x));
    }
    const product = f32x4.mul(sumW, sumQQ);
    const determinant = f32x4.sub(product, f32x4.mul(sumQ, sumQ));
    const free = f32x4.div(f32x4.sub(f32x4.mul(sumQQ, sumX), f32x4.mul(sumQ, sumQX)), determinant);
    // Where all codes are alike, nothing tells the offset from the scale.
    const isDetermined = f32x4.gt(determinant, f32x4.mul(product, f32x4.splat(1e-4)));
    const offset = v128.bitselect(f32x4.pmin(free, zero), least, isDetermined);
    const rest = f32x4.sub(sumQX, f32x4.mul(offset, sumQ));
    const scale = f32x4.div(rest, sumQQ);
    // The weighted sum of the values' squares, less that of the errors'.
    const ofOffset = f32x4.mul(offset, f32x4.sub(f32x4.add(sumX, sumX), f32x4.mul(offset, sumW)));
    const gain = f32x4.add(f32x4.mul(scale, rest), ofOffset);
    const isBetter = v128.and(f32x4.gt(gain, bestGain), f32x4.gt(scale, zero));
    bestGain = v128.bitselect(gain, bestGain, isBetter);
    bestScale = v128.bitselect(scale, bestScale, isBetter);
    bestOffset = v128.bitselect(offset, bestOffset, isBetter);
  }
  v128.store(SCALES + 16 * four, bestScale);
  v128.store(OFFSETS + 16 * four, bestOffset);
}

/** For groups of 16 with codes from -32 to 31. The extreme value goes to the side that has the code more. */
export function fitCentred(four: usize): void {
  const start = placeOf(four, 16);
  const zero = f32x4.splat(0);
  const low = f32x4.splat(-32);
  const high = f32x4.splat(31);
  let least = zero;
  let greatest = f32x4.splat(TINY);
  for (let at = start; at < start + 256; at += 16) {
    least = f32x4.pmin(least, v128.load(at));
    greatest = f32x4.pmax(greatest, v128.load(at));
  }
  const extreme = v128.bitselect(greatest, least, f32x4.gt(greatest, f32x4.neg(least)));
  let bestScale = zero;
  let bestGain = zero;
  for (let trial = 0; trial < SPANS_TRIED; trial++) {
    const factor = f32x4.div(f32x4.splat(0.45 * f32(trial) - 32.45), extreme);
    let sumQQ = zero;
    let sumQX = zero;
    for (let at = start; at < start + 256; at += 16) {
      const x = v128.load(at);
      const q = inline.always(clamped(f32x4.nearest(f32x4.mul(x, factor)), low, high));
      const wq = f32x4.mul(v128.load(at, WEIGHTS_AFTER), q);
      sumQQ = f32x4.add(sumQQ, f32x4.mul(wq, q));
      sumQX = f32x4.add(sumQX, f32x4.mul(wq, x));
    }
    const scale = f32x4.div(sumQX, sumQQ);
    const gain = f32x4.mul(scale, sumQX);
    const isBetter = f32x4.gt(gain, bestGain);
    bestGain = v128.bitselect(gain, bestGain, isBetter);
    bestScale = v128.bitselect(scale, bestScale, isBetter);
  }
  v128.store(SCALES + 16 * four, bestScale);
}

/** The sum of the squared errors of four groups. */
export function errorOf(four: usize, size: usize, scale: v128, offset: v128, low: f32, high: f32): v128 {
  const start = placeOf(four, size);
  const factor = v128.and(f32x4.div(f32x4.splat(1), scale), f32x4.ne(scale, f32x4.splat(0)));
  const lows = f32x4.splat(low);
  const highs = f32x4.splat(high);
  let sum = f32x4.splat(0);
  for (let at = start; at < start + 16 * size; at += 16) {
    const x = f32x4.sub(v128.load(at), offset);
    const error = f32x4.sub(
      x,
      f32x4.mul(scale, inline.always(clamped(f32x4.nearest(f32x4.mul(x, factor)), lows, highs))),
    );
    sum = f32x4.add(sum, f32x4.mul(error, error));
  }
  return sum;
}
