// Blocks of 256 values, in groups of 16 or 32 that each have a small integer scale of their own.
import { halfAt, signed } from './block';

/** Groups' scales and minimums 16, pairs of bits 64, scale 2, minimum 2. */
export function q2_k(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 84) {
    const scale = halfAt(blocks, at + 80);
    const min = halfAt(blocks, at + 82);
    for (let group = 0; group < 16; group++) {
      const step = scale * (blocks[at + group] & 15);
      const offset = min * (blocks[at + group] >> 4);
      const codes = at + 16 + (group >> 3) * 32 + (group & 1) * 16;
      const shift = group & 6;
      for (let i = 0; i < 16; i++) out[to++] = step * ((blocks[codes + i] >> shift) & 3) - offset;
    }
  }
}

/** Third bits 32, pairs of bits 64, groups' scales 12, scale 2. */
export function q3_k(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 110) {
    const scale = halfAt(blocks, at + 108);
    for (let group = 0; group < 16; group++) {
      const low = (blocks[at + 96 + (group & 7)] >> ((group >> 3) * 4)) & 15;
      const high = (blocks[at + 104 + (group & 3)] >> ((group >> 2) * 2)) & 3;
      const step = scale * ((low | (high << 4)) - 32);
      const thirds = at + (group & 1) * 16;
      const codes = thirds + 32 + (group >> 3) * 32;
      const shift = group & 6;
      for (let i = 0; i < 16; i++) {
        const third = (blocks[thirds + i] >> (group >> 1)) & 1;
        out[to++] = step * ((((blocks[codes + i] >> shift) & 3) | (third << 2)) - 4);
      }
    }
  }
}

/** q4_k and q5_k pack a 6-bit scale and minimum for each of 8 groups into the 12 bytes at `at`. */
function groupScale(bytes: Uint8Array, at: number, group: number): number {
  return group < 4 ? bytes[at + group] & 63 : (bytes[at + group + 4] & 15) | ((bytes[at + group - 4] >> 6) << 4);
}

function groupMinimum(bytes: Uint8Array, at: number, group: number): number {
  return group < 4 ? bytes[at + group + 4] & 63 : (bytes[at + group + 4] >> 4) | ((bytes[at + group] >> 6) << 4);
}

/** Scale 2, minimum 2, groups' scales and minimums 12, nibbles 128. */
export function q4_k(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 144) {
    const scale = halfAt(blocks, at);
    const min = halfAt(blocks, at + 2);
    for (let group = 0; group < 8; group += 2, to += 64) {
      const lowStep = scale * groupScale(blocks, at + 4, group);
      const lowOffset = min * groupMinimum(blocks, at + 4, group);
      const highStep = scale * groupScale(blocks, at + 4, group + 1);
      const highOffset = min * groupMinimum(blocks, at + 4, group + 1);
      const codes = at + 16 + group * 16;
      for (let i = 0; i < 32; i++) {
        const byte = blocks[codes + i];
        out[to + i] = lowStep * (byte & 15) - lowOffset;
        out[to + 32 + i] = highStep * (byte >> 4) - highOffset;
      }
    }
  }
}

/** Scale 2, minimum 2, groups' scales and minimums 12, fifth bits 32, nibbles 128. */
export function q5_k(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 176) {
    const scale = halfAt(blocks, at);
    const min = halfAt(blocks, at + 2);
    for (let group = 0; group < 8; group++) {
      const step = scale * groupScale(blocks, at + 4, group);
      const offset = min * groupMinimum(blocks, at + 4, group);
      const codes = at + 48 + (group >> 1) * 32;
      const shift = (group & 1) * 4;
      for (let i = 0; i < 32; i++) {
        const fifth = (blocks[at + 16 + i] >> group) & 1;
        out[to++] = step * (((blocks[codes + i] >> shift) & 15) | (fifth << 4)) - offset;
      }
    }
  }
}

/** Nibbles 128, high pairs of bits 64, groups' signed scales 16, scale 2. */
export function q6_k(blocks: Uint8Array, out: Float32Array): void {
  const factors = signed(blocks);
  for (let at = 0, to = 0; at < blocks.length; at += 210) {
    const scale = halfAt(blocks, at + 208);
    for (let group = 0; group < 16; group++) {
      const step = scale * factors[at + 192 + group];
      const lows = at + (group >> 3) * 64 + (group & 3) * 16;
      const highs = at + 128 + (group >> 3) * 32 + (group & 1) * 16;
      const lowShift = group & 4;
      const highShift = group & 6;
      for (let i = 0; i < 16; i++) {
        const high = (blocks[highs + i] >> highShift) & 3;
        out[to++] = step * ((((blocks[lows + i] >> lowShift) & 15) | (high << 4)) - 32);
      }
    }
  }
}
