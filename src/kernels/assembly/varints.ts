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

/**
 * Fills up to `room` bytes of the second input with elements of `unit` bytes, and needs 8 more beyond them. It stops
 * short of the input's last bytes, and of a varint that is too long. The results are the bytes taken and filled.
 */
export function decodeVarints(bytes: usize, room: usize, unit: usize, isBool: bool): void {
  let start: usize = 0;
  let filled: usize = 0;
  for (let base: usize = 0; base + 64 <= bytes && filled + 64 * unit <= room; base += 64) {
    for (let ends = inline.always(endsAt(base)); ends !== 0; ends &= ends - 1) {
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
  }
  finish(start, filled);
}

function finish(taken: usize, filled: usize): void {
  setResult(0, f64(taken));
  setResult(1, f64(filled));
}
