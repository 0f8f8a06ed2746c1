// A module of its own, which only the probe loads: the product of a weight with a thin matrix of inputs, one for each token.
// Its memory grows, and src/kernels/products.ts places all but the tile in it.
import { fromHalf } from './cast';

/** This many columns of four rows stay in the first-level cache while every token passes, and the tokens in the second. */
const BLOCK: usize = 1024;
/** Those rows as float32, in turns of four values of each. */
const TILE: usize = 1 << 10;
export const FREE: usize = 1 << 15;

/** `type` is 0 for float32, 1 for bfloat16 and 2 for float16. */
function widenRow(from: usize, to: usize, columns: usize, type: i32): void {
  for (let at: usize = 0; at < columns; at += 8) {
    let low: v128;
    let high: v128;
    if (type === 0) {
      low = v128.load(from + (at << 2));
      high = v128.load(from + (at << 2), 16);
    } else {
      const codes = v128.load(from + (at << 1));
      low = i32x4.extend_low_i16x8_u(codes);
      high = i32x4.extend_high_i16x8_u(codes);
      low = type === 1 ? i32x4.shl(low, 16) : inline.always(fromHalf(low));
      high = type === 1 ? i32x4.shl(high, 16) : inline.always(fromHalf(high));
    }
    v128.store(to + (at << 4), low);
    v128.store(to + (at << 4), high, 64);
  }
}

/** Adds the sum of each vector's lanes to one of the four values at `out`. */
function addSums(out: usize, a: v128, b: v128, c: v128, d: v128): void {
  const ab = f32x4.add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(f32x4.shuffle(c, d, 0, 4, 1, 5), f32x4.shuffle(c, d, 2, 6, 3, 7));
  const sums = f32x4.add(f32x4.shuffle(ab, cd, 0, 1, 4, 5), f32x4.shuffle(ab, cd, 2, 3, 6, 7));
  v128.store(out, f32x4.add(v128.load(out), sums));
}

/** The tile's four rows times two tokens. Their eight sums and the operands just fit in sixteen registers. */
function multiplyTile(first: usize, second: usize, columns: usize, out: usize, outStride: usize): void {
  let a0 = f32x4.splat(0);
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  let tile: usize = 0;
  do {
    const x = v128.load(first);
    const y = v128.load(second);
    let weights = v128.load(tile, TILE);
    a0 = f32x4.add(a0, f32x4.mul(weights, x));
    b0 = f32x4.add(b0, f32x4.mul(weights, y));
    weights = v128.load(tile, TILE + 16);
    a1 = f32x4.add(a1, f32x4.mul(weights, x));
    b1 = f32x4.add(b1, f32x4.mul(weights, y));
    weights = v128.load(tile, TILE + 32);
    a2 = f32x4.add(a2, f32x4.mul(weights, x));
    b2 = f32x4.add(b2, f32x4.mul(weights, y));
    weights = v128.load(tile, TILE + 48);
    a3 = f32x4.add(a3, f32x4.mul(weights, x));
    b3 = f32x4.add(b3, f32x4.mul(weights, y));
    first += 16;
    second += 16;
    tile += 64;
  } while (tile < columns << 4);
  inline.always(addSums(out, a0, a1, a2, a3));
  inline.always(addSums(out + outStride, b0, b1, b2, b3));
}

/**
 * Adds to `out[token][row]` the product of that row of the weights with that token's input. There is room for the rows in
 * fours and for the tokens in twos, and `columns` is a multiple of 8. `outStride` is in bytes.
 */
export function multiply(
  weights: usize,
  type: i32,
  rows: usize,
  columns: usize,
  inputs: usize,
  tokens: usize,
  out: usize,
  outStride: usize,
): void {
  const unit: usize = type === 0 ? 4 : 2;
  for (let column: usize = 0; column < columns; column += BLOCK) {
    const width = min(BLOCK, columns - column);
    for (let row: usize = 0; row < rows; row += 4) {
      for (let at: usize = 0; at < 4; at++) {
        const from = weights + ((row + at) * columns + column) * unit;
        if (type === 1) inline.always(widenRow(from, TILE + (at << 4), width, 1));
        else widenRow(from, TILE + (at << 4), width, type);
      }
      for (let token: usize = 0; token < tokens; token += 2) {
        const input = inputs + ((token * columns + column) << 2);
        multiplyTile(input, input + (columns << 2), width, out + token * outStride + (row << 2), outStride);
      }
    }
  }
}
