// Blocks of 256 values that are stored as numbers of rows in a fixed grid, with signs and scales.
import { uint32At } from '../../core/io/bytes';
import { halfAt, HALVES, uint16At } from './block';
import { GRIDS } from './grids';

function unpack({ levels, bits, packed }: (typeof GRIDS)[keyof typeof GRIDS]): Int8Array {
  const bytes = atob(packed);
  return new Int8Array((bytes.length * 8) / bits).map(
    (_, index) => levels[(bytes.charCodeAt((index * bits) >> 3) >> ((index * bits) & 7)) & ((1 << bits) - 1)],
  );
}

const IQ1 = unpack(GRIDS.iq1_s);
const IQ2_XXS = unpack(GRIDS.iq2_xxs);
const IQ2_XS = unpack(GRIDS.iq2_xs);
const IQ2_S = unpack(GRIDS.iq2_s);
const IQ3_XXS = unpack(GRIDS.iq3_xxs);
const IQ3_S = unpack(GRIDS.iq3_s);

/** Seven sign bits are stored. The eighth makes their number even. */
const EVEN_SIGNS = new Uint8Array(128).map(
  (_, bits) => bits | ((bits.toString(2).replaceAll('0', '').length & 1) << 7),
);

/** A grid's row, `width` values long, negated where `signs` has a bit. */
function signedRow(
  grid: Int8Array,
  width: number,
  row: number,
  signs: number,
  step: number,
  out: Float32Array,
  to: number,
): void {
  for (let i = 0; i < width; i++) out[to + i] = step * (grid[row * width + i] * (1 - 2 * ((signs >> i) & 1)));
}

/** A row of the 1-bit grid, moved by an eighth: down if `down` is not 0, and otherwise up. */
function shiftedRow(row: number, down: number, step: number, out: Float32Array, to: number): void {
  const shift = down ? -0.125 : 0.125;
  for (let i = 0; i < 8; i++) out[to + i] = step * (IQ1[row * 8 + i] + shift);
}

function nibbleAt(bytes: Uint8Array, at: number, index: number): number {
  return (bytes[at + (index >> 1)] >> ((index & 1) * 4)) & 15;
}

/** Scale 2, then for each of 8 groups: rows 4, signs and the group's scale 4. */
export function iq2_xxs(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 66) {
    const scale = halfAt(blocks, at);
    for (let group = at + 2; group < at + 66; group += 8) {
      const word = uint32At(blocks, group + 4);
      const step = scale * (0.5 + (word >>> 28)) * 0.25;
      for (let part = 0; part < 4; part++, to += 8) {
        signedRow(IQ2_XXS, 8, blocks[group + part], EVEN_SIGNS[(word >> (7 * part)) & 127], step, out, to);
      }
    }
  }
}

/** Scale 2, rows with their signs 64, groups' scales 8. */
export function iq2_xs(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 74) {
    const scale = halfAt(blocks, at);
    for (let part = 0; part < 32; part++, to += 8) {
      const code = uint16At(blocks, at + 2 + 2 * part);
      const step = scale * (0.5 + nibbleAt(blocks, at + 66, part >> 1)) * 0.25;
      signedRow(IQ2_XS, 8, code & 511, EVEN_SIGNS[code >> 9], step, out, to);
    }
  }
}

/** Scale 2, rows 32, signs 32, rows' high bits 8, groups' scales 8. */
export function iq2_s(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 82) {
    const scale = halfAt(blocks, at);
    for (let part = 0; part < 32; part++, to += 8) {
      const high = (blocks[at + 66 + (part >> 2)] >> ((part & 3) * 2)) & 3;
      const step = scale * (0.5 + nibbleAt(blocks, at + 74, part >> 1)) * 0.25;
      signedRow(IQ2_S, 8, blocks[at + 2 + part] | (high << 8), blocks[at + 34 + part], step, out, to);
    }
  }
}

/** Scale 2, rows 64, groups' signs and scales 32. */
export function iq3_xxs(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 98) {
    const scale = halfAt(blocks, at);
    for (let group = 0; group < 8; group++) {
      const word = uint32At(blocks, at + 66 + 4 * group);
      const step = scale * (0.5 + (word >>> 28)) * 0.5;
      for (let part = 0; part < 8; part++, to += 4) {
        const signs = EVEN_SIGNS[(word >> (7 * (part >> 1))) & 127] >> ((part & 1) * 4);
        signedRow(IQ3_XXS, 4, blocks[at + 2 + 8 * group + part], signs, step, out, to);
      }
    }
  }
}

/** Scale 2, rows 64, rows' high bits 8, signs 32, groups' scales 4. */
export function iq3_s(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 110) {
    const scale = halfAt(blocks, at);
    for (let part = 0; part < 64; part++, to += 4) {
      const high = (blocks[at + 66 + (part >> 3)] >> (part & 7)) & 1;
      const step = scale * (1 + 2 * nibbleAt(blocks, at + 106, part >> 3));
      signedRow(IQ3_S, 4, blocks[at + 2 + part] | (high << 8), nibbleAt(blocks, at + 74, part), step, out, to);
    }
  }
}

/** Scale 2, rows 32, then 2 for each of 8 groups: its rows' high bits, its scale and its shift. */
export function iq1_s(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 50) {
    const scale = halfAt(blocks, at);
    for (let group = 0; group < 8; group++) {
      const word = uint16At(blocks, at + 34 + 2 * group);
      const step = scale * (2 * ((word >> 12) & 7) + 1);
      for (let part = 0; part < 4; part++, to += 8) {
        const row = blocks[at + 2 + 4 * group + part] | (((word >> (3 * part)) & 7) << 8);
        shiftedRow(row, word >> 15, step, out, to);
      }
    }
  }
}

/** Rows 32, their high bits and shifts 16, groups' scales 8. The block's scale is the top nibbles of those four words. */
export function iq1_m(blocks: Uint8Array, out: Float32Array): void {
  for (let at = 0, to = 0; at < blocks.length; at += 56) {
    let half = 0;
    for (let word = 0; word < 4; word++) half |= (blocks[at + 49 + 2 * word] >> 4) << (4 * word);
    const scale = HALVES[half];
    for (let part = 0; part < 32; part++, to += 8) {
      const factor = (uint16At(blocks, at + 48 + 2 * (part >> 3)) >> (3 * ((part >> 1) & 3))) & 7;
      const high = nibbleAt(blocks, at + 32, part);
      shiftedRow(blocks[at + part] | ((high & 7) << 8), high & 8, scale * (2 * factor + 1), out, to);
    }
  }
}
