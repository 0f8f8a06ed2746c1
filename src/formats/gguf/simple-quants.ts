// Blocks with one scale for a short run of values, and the ternary types.
import { uint32At } from '../../core/io/bytes';
import { valueTable } from '../../core/tensor/narrow-types';
import { halfAt, HALVES, uint16At } from './block';

/** The values of the 4-bit codes of iq4_nl and iq4_xs. */
const NON_LINEAR = Int8Array.of(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113);
/** Twice the values of E2M1. Unlike that standard, ggml has no -0. */
const DOUBLED_FP4 = Int8Array.of(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12);
const CENTRED = new Int8Array(16).map((_, code) => code - 8);
/** Half of each E8M0 scale. ggml reads the last as a number, not as NaN. */
const HALVED_E8M0 = new Float32Array(256).map((_, code) => 2 ** (code - 128));

/** `count` bytes give `2 * count` values: first their low halves, then their high halves. */
function expandNibbles(
  bytes: Uint8Array,
  at: number,
  count: number,
  levels: Int8Array,
  scale: number,
  out: Float32Array,
  to: number,
): void {
  for (let i = 0; i < count; i++) {
    const byte = bytes[at + i];
    out[to + i] = scale * levels[byte & 15];
    out[to + count + i] = scale * levels[byte >> 4];
  }
}

/** Scale 2, nibbles 16. */
export function q4_0(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 18, to += 32) {
    expandNibbles(blocks, at + 2, 16, CENTRED, halfAt(blocks, at), out, to);
  }
}

/** Scale 2, minimum 2, nibbles 16. */
export function q4_1(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 20, to += 32) {
    const scale = halfAt(blocks, at);
    const min = halfAt(blocks, at + 2);
    for (let i = 0; i < 16; i++) {
      const byte = blocks[at + 4 + i];
      out[to + i] = scale * (byte & 15) + min;
      out[to + 16 + i] = scale * (byte >> 4) + min;
    }
  }
}

/** Scale 2, fifth bits 4, nibbles 16. */
export function q5_0(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 22, to += 32) {
    const scale = halfAt(blocks, at);
    const high = uint32At(blocks, at + 2);
    for (let i = 0; i < 16; i++) {
      const byte = blocks[at + 6 + i];
      out[to + i] = scale * (((byte & 15) | (((high >> i) & 1) << 4)) - 16);
      out[to + 16 + i] = scale * (((byte >> 4) | ((high >> (i + 12)) & 16)) - 16);
    }
  }
}

/** Scale 2, minimum 2, fifth bits 4, nibbles 16. */
export function q5_1(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 24, to += 32) {
    const scale = halfAt(blocks, at);
    const min = halfAt(blocks, at + 2);
    const high = uint32At(blocks, at + 4);
    for (let i = 0; i < 16; i++) {
      const byte = blocks[at + 8 + i];
      out[to + i] = scale * ((byte & 15) | (((high >> i) & 1) << 4)) + min;
      out[to + 16 + i] = scale * ((byte >> 4) | ((high >> (i + 12)) & 16)) + min;
    }
  }
}

/** Scale 2, signed bytes 32. Reading them four at a time doubles the speed. */
export function q8_0(blocks: Uint8Array, out: Float32Array): void {
  const view = new DataView(blocks.buffer, blocks.byteOffset, blocks.length);
  for (let at = 0, to = 0; at < blocks.length; at += 34) {
    const scale = HALVES[view.getUint16(at, true)];
    for (let i = 2; i < 34; i += 4, to += 4) {
      const word = view.getInt32(at + i, true);
      out[to] = scale * ((word << 24) >> 24);
      out[to + 1] = scale * ((word << 16) >> 24);
      out[to + 2] = scale * ((word << 8) >> 24);
      out[to + 3] = scale * (word >> 24);
    }
  }
}

/** Scale 2, nibbles 16. */
export function iq4_nl(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 18, to += 32) {
    expandNibbles(blocks, at + 2, 16, NON_LINEAR, halfAt(blocks, at), out, to);
  }
}

/** Scale 2, the groups' scales' high bits 2 and low bits 4, nibbles 128. */
export function iq4_xs(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 136) {
    const scale = halfAt(blocks, at);
    const high = uint16At(blocks, at + 2);
    for (let group = 0; group < 8; group++, to += 32) {
      const low = (blocks[at + 4 + (group >> 1)] >> ((group & 1) * 4)) & 15;
      const factor = (low | (((high >> (2 * group)) & 3) << 4)) - 32;
      expandNibbles(blocks, at + 8 + 16 * group, 16, NON_LINEAR, scale * factor, out, to);
    }
  }
}

/** E8M0 scale 1, nibbles 16. */
export function mxfp4(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 17, to += 32) {
    expandNibbles(blocks, at + 1, 16, DOUBLED_FP4, HALVED_E8M0[blocks[at]], out, to);
  }
}

/** Unsigned E4M3 scales 4, nibbles 32. ggml reads the scale 0x7f, which would be NaN, as 0. */
export function nvfp4(blocks: Uint8Array, out: Float32Array): void {
  const scales = valueTable('float8_e4m3fn');
  for (let at = 0, to = 0; at < blocks.length; at += 36) {
    for (let group = 0; group < 4; group++, to += 16) {
      const code = blocks[at + group];
      const scale = code === 0x7f ? 0 : code === 0xff ? 480 : scales[code & 0x7f];
      expandNibbles(blocks, at + 4 + 8 * group, 8, DOUBLED_FP4, scale / 2, out, to);
    }
  }
}

/** A byte of tq1_0 is a fraction of 256 whose base-3 digits are values. A run gives its first digits, and so on. */
const TERNARY_RUNS = [
  { start: 0, end: 32, digits: 5 },
  { start: 32, end: 48, digits: 5 },
  { start: 48, end: 52, digits: 4 },
];

/** Digits 52, scale 2. */
export function tq1_0(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 54) {
    const scale = halfAt(blocks, at + 52);
    for (const { start, end, digits } of TERNARY_RUNS) {
      for (let digit = 0, power = 1; digit < digits; digit++, power *= 3) {
        for (let i = start; i < end; i++) out[to++] = scale * (((((blocks[at + i] * power) & 255) * 3) >> 8) - 1);
      }
    }
  }
}

/** Pairs of bits 64, scale 2. */
export function tq2_0(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 66) {
    const scale = halfAt(blocks, at + 64);
    for (let group = 0; group < 8; group++) {
      const codes = at + (group >> 2) * 32;
      const shift = (group & 3) * 2;
      for (let i = 0; i < 32; i++) out[to++] = scale * (((blocks[codes + i] >> shift) & 3) - 1);
    }
  }
}
