import { expect, test } from 'vitest';
import { joined } from '../../testing/written-files';
import { wholeBox } from '../../core/model/box';
import { memorySource } from '../../core/io/byte-source';
import { indices } from '../../core/collections';
import { bytesOfView } from '../../core/tensor/elements';
import type { Slice } from '../../core/model/tensor';
import { plainSlice } from '../../core/tensor/plain-slice';
import { csrSlice, rowSparseSlice, type DenseArray } from './sparse';

function stored(values: number[]): DenseArray {
  const source = memorySource('s.params', bytesOfView(Int32Array.from(values)));
  return { dtype: 'int32', slice: plainSlice(source, 0, 'int32', wholeBox([values.length])) };
}

async function expectDense(slice: Slice, dense: Int32Array): Promise<void> {
  const data = await slice.open();
  for (const [start, end] of [
    [150_001, 290_003],
    [0, dense.length],
    [7, 8],
  ]) {
    const bytes = await joined(data.read(start, end) as AsyncIterable<Uint8Array>);
    expect(Buffer.compare(bytes, bytesOfView(dense.subarray(start, end)))).toBe(0);
  }
}

const [height, width] = [40_000, 9];

test('a CSR array of many batches, with empty rows, reads as its dense form from any place', async () => {
  const dense = new Int32Array(height * width).map((_, i) => (i % 50 < 20 && i % 3 > 0 ? i : 0));
  const values = [...dense].filter(Boolean);
  const starts = [0];
  for (const row of indices(height))
    starts.push(starts[row] + dense.subarray(row * width, (row + 1) * width).filter(Boolean).length);
  await expectDense(csrSlice([height, width], [values, starts, values.map((i) => i % width)].map(stored)), dense);
});

test('so does a row-sparse one', async () => {
  const rows = indices(height).filter((row) => row % 10 > 0);
  const dense = new Int32Array(height * width).map((_, i) => (Math.floor(i / width) % 10 > 0 ? i : 0));
  await expectDense(rowSparseSlice([height, width], [[...dense].filter(Boolean), rows].map(stored)), dense);
});

test.each([
  ['repeated rows', rowSparseSlice, [[1, 1]]],
  ['a row out of range', rowSparseSlice, [[0, 2]]],
  [
    'a column out of range',
    csrSlice,
    [
      [0, 1, 2],
      [0, 1],
    ],
  ],
  [
    'row starts that stop short',
    csrSlice,
    [
      [0, 1, 1],
      [0, 0],
    ],
  ],
])('an array with %s gives no values', async (_, toSlice, indexes) => {
  await expect(toSlice([2, 1], [[5, 6], ...indexes].map(stored)).open()).rejects.toThrow('s.params has a sparse array');
});
