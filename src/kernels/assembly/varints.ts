// Decodes protobuf varints. The plain twin is in src/codecs/protobuf/varints.ts.
import { INPUT, SECOND_INPUT, setResult } from './memory';

/** A bit for each of 64 bytes, set where a varint ends. */
function endsAt(at: usize): u64 {
  const low = i8x16.bitmask(v128.load(at, INPUT)) | (i8x16.bitmask(v128.load(at, INPUT + 16)) << 16);
  const high = i8x16.bitmask(v128.load(at, INPUT + 32)) | (i8x16.bitmask(v128.load(at, INPUT + 48)) << 16);
  return ~(u64(u32(low)) | (u64(u32(high)) << 32));
}

function twice(half: u32): u64 {
  return u64(half) | (u64(half) << 32);
}

/** The low 7 bits of each byte up to the first that ends a varint, side by side. */
function squeezed(word: u64): u64 {
  const ends = ~word & twice(0x80808080);
  word &= ends ^ (ends - 1);
  word = (word & twice(0x007f007f)) | ((word & twice(0x7f007f00)) >>> 1);
  word = (word & twice(0x00003fff)) | ((word & twice(0x3fff0000)) >>> 2);
  return (word & 0x0fffffff) | ((word >>> 32) << 28);
}

/** As `squeezed`, in place, for the varints of up to 4 bytes that begin the output's 32-bit words. */
function squeezeWords(from: usize, to: usize): void {
  const tops = i8x16.splat(-128);
  const one = i32x4.splat(1);
  const lowBits = i16x8.splat(0x007f);
  const highBits = i16x8.splat(0x3f80);
  const weights = i32x4.splat(0x40000001);
  for (let at = from; at < to; at += 16) {
    const words = v128.load(at, SECOND_INPUT);
    const ends = v128.andnot(tops, words);
    const own = v128.and(words, v128.xor(ends, i32x4.sub(ends, one)));
    const halves = v128.or(v128.and(own, lowBits), v128.and(i16x8.shr_u(own, 1), highBits));
    v128.store(at, i32x4.dot_i16x8_s(halves, weights), SECOND_INPUT);
  }
}

/** Whether all that end in a block have up to 4 bytes. The first began `carried` bytes before it. */
function areShort(ends: u64, carried: usize): bool {
  const pairs = ~ends & (~ends >>> 1);
  return (pairs & (pairs >>> 2)) === 0 && carried + usize(ctz(ends)) < 4;
}

/**
 * Fills up to `room` bytes of the second input with elements of `unit` bytes, and needs 16 more beyond them. It stops
 * short of the input's last bytes, and of a varint that is too long. The results are the bytes taken and filled.
 */
export function decodeVarints(bytes: usize, room: usize, unit: usize, isBool: bool): void {
  let start: usize = 0;
  let filled: usize = 0;
  // Short varints are first only moved to their places. Those from here on are still to be squeezed, four at a time.
  let moved: usize = 0;
  for (let base: usize = 0; base + 64 <= bytes && filled + 64 * unit <= room; base += 64) {
    let ends = inline.always(endsAt(base));
    if (unit >= 4 && inline.always(areShort(ends, base - start))) {
      for (; ends !== 0; ends &= ends - 1, filled += unit) {
        store<u64>(filled, u64(load<u32>(start, INPUT)), SECOND_INPUT);
        start = base + 1 + usize(ctz(ends));
      }
      continue;
    }
    if (moved < filled) squeezeWords(moved, filled);
    for (; ends !== 0; ends &= ends - 1) {
      const last = base + usize(ctz(ends));
      let value = inline.always(squeezed(load<u64>(start, INPUT)));
      if (last - start >= 8) {
        if (last - start >= 10) return finish(start, filled);
        value |= squeezed(load<u64>(start, INPUT + 8)) << 56;
      }
      store<u64>(filled, isBool ? u64(value !== 0) : value, SECOND_INPUT);
      filled += unit;
      start = last + 1;
    }
    moved = filled;
  }
  squeezeWords(moved, filled);
  finish(start, filled);
}

function finish(taken: usize, filled: usize): void {
  setResult(0, f64(taken));
  setResult(1, f64(filled));
}
