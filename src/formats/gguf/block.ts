// What the dequantizers share. Each is a plain loop with its block's layout spelled out: they run once for every
// value of a model. Working in float64 and rounding on the store gives ggml's float32 results bit for bit.
import { valueTable } from '../../core/tensor/narrow-types';

/** Expands all of `blocks`, which holds whole blocks, into the start of `out`. */
export type Dequantize = (blocks: Uint8Array, out: Float32Array) => void;

export const HALVES = valueTable('float16');

export function uint16At(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8);
}

export function halfAt(bytes: Uint8Array, at: number): number {
  return HALVES[uint16At(bytes, at)];
}

export function signed(bytes: Uint8Array): Int8Array {
  return new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}
