import { expect, test } from 'vitest';
import { memorySource } from '../core/io/byte-source';
import { rawSlice } from './raw-slice';

const source = memorySource('data.bin', Uint8Array.of(0x21, 0x03, 0, 0));

test('an odd number of 4-bit values takes a whole last byte', async () => {
  const slice = rawSlice(source, { offset: 0, length: 2 }, 'uint4', [3]);
  const values = [];
  for await (const run of (await slice.open()).read(0, 3)) values.push(...run);
  expect(values).toEqual([1, 2, 3]);
});

test('a length that does not fit the shape is blamed on the index', () => {
  expect(rawSlice(source, { offset: 0, length: 4 }, 'float32', [2], 'model.onnx').fault).toMatchObject({
    code: 'corrupt',
    file: 'model.onnx',
    message: 'model.onnx is damaged: float32 [2] does not make the 4 bytes that it gives.',
  });
});
