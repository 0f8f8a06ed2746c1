import { uint32At } from '../../../core/io/bytes';

const MIX = [4, 6, 8, 16, 19, 4];
const FINAL = [14, 11, 25, 16, 4, 14, 24];

const rotated = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** Bob Jenkins's hash, which HDF5's newer structures have as their checksum. */
export function lookup3(bytes: Uint8Array): number {
  const state = new Int32Array(3).fill(0xdeadbeef + bytes.length);
  for (let at = 0; at < bytes.length; at += 12) {
    // Bytes past the end count as zeros.
    for (let word = 0; word < 3; word++) state[word] += uint32At(bytes, at + 4 * word);
    const isLast = at + 12 >= bytes.length;
    for (let step = 0; !isLast && step < MIX.length; step++) {
      const own = step % 3;
      const before = (step + 2) % 3;
      state[own] = (state[own] - state[before]) ^ rotated(state[before], MIX[step]);
      state[before] += state[(step + 1) % 3];
    }
    for (let step = 0; isLast && step < FINAL.length; step++) {
      const own = (step + 2) % 3;
      const before = state[(step + 1) % 3];
      state[own] = (state[own] ^ before) - rotated(before, FINAL[step]);
    }
  }
  return state[2] >>> 0;
}
