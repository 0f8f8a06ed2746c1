// The hashes and the errors are those of ggml's own quantize_row functions (llama.cpp build 9222) on the same values.
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { fillFrom, memorySource } from '../../core/io/byte-source';
import { volume, wholeBox } from '../../core/model/box';
import { bytesOfView } from '../../core/tensor/elements';
import { plainSlice } from '../../core/tensor/plain-slice';
import { cropped, joined } from '../../core/tensor/strided-view';
import { BLOCK_TYPES } from '../../formats/gguf/types';
import { quantized } from './quantize';

let seed = 1;
const next = () => (seed = (seed * 48271) % 2147483647);
/** So coarse that many are equally far from two codes. The second row is zeros. */
const VALUES = Float32Array.from({ length: 2 ** 15 + 256 }, (_, at) =>
  at >> 8 === 1 ? 0 : (((next() % 255) - 127) * ((next() % 16) + 1)) / 2 ** 14,
);

const typeNamed = (name) => [...BLOCK_TYPES.values()].find((type) => type.name === name);

function tensorOf(values: Float32Array) {
  const shape = [values.length / 256, 256];
  const slice = plainSlice(memorySource('values', bytesOfView(values)), 0, 'float32', wholeBox(shape));
  return { name: 'w', dtype: 'float32', shape, slices: [slice] };
}

async function blocksOf(tensor, name, start = 0, end?: number) {
  const { shape, slices } = quantized(tensor, typeNamed(name));
  const bytes = new Uint8Array((end ??= volume(shape)) - start);
  expect(await fillFrom((await slices[0].open()).read(start, end), bytes)).toBe(bytes.length);
  return bytes;
}

async function errorOf(values: Float32Array, name) {
  const restored = new Float32Array(values.length);
  (await typeNamed(name).load())(await blocksOf(tensorOf(values), name), restored);
  return Math.sqrt(restored.reduce((sum, value, at) => sum + (value - values[at]) ** 2, 0));
}

test.each([
  ['q8_0', '4d98b83fd52159aa'],
  ['q4_0', '63f13f6c1e936b41'],
  ['q5_0', 'a3d9672312ac74ce'],
  ['q5_1', '4fa45f95cc770281'],
])("%s has ggml's bytes", async (name, hash) => {
  const blocks = await blocksOf(tensorOf(VALUES), name);
  expect(createHash('sha256').update(blocks).digest('hex').slice(0, 16)).toBe(hash);
});

test.each([
  ['q4_k', 0.56657],
  ['q5_k', 0.28679],
  ['q6_k', 0.14068],
])("%s has at most 1%% more error than ggml's", async (name, error) => {
  expect(await errorOf(VALUES, name)).toBeLessThan(1.01 * error);
});

test.each(['q4_k', 'q5_k', 'q6_k'])('%s keeps a constant, whatever its sign and size', async (name) => {
  for (const value of [0, 1, -1, 1e-3, -65504])
    expect(await errorOf(new Float32Array(256).fill(value), name)).toBeLessThanOrEqual(0.1 * Math.abs(value));
});

test('any range of the bytes is the same, also from columns that lie apart', async () => {
  const tensor = tensorOf(VALUES);
  const columns = (start, count) => cropped(tensor, { start: [0, start], size: [tensor.shape[0], count] });
  const wanted = (await blocksOf(tensor, 'q8_0')).subarray(1001, 9003);
  expect(await blocksOf(tensor, 'q8_0', 1001, 9003)).toEqual(wanted);
  expect(await blocksOf(joined([columns(0, 100), columns(100, 156)], 1), 'q8_0', 1001, 9003)).toEqual(wanted);
});

test.each([NaN, -Infinity, 1e6])('%d is refused', async (value) => {
  await expect(blocksOf(tensorOf(VALUES.with(20_000, value)), 'q4_k')).rejects.toThrow('"w" cannot become q4_k');
});
