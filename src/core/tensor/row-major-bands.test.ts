import { expect, test } from 'vitest';
import { expectInOrder, grid, matrix } from '../../testing/counted-matrix';
import { testPlatform } from '../../testing/sessions';
import { indices } from '../collections';
import { Job } from '../io/job';
import { positionOf, rowMajorStrides, wholeBox } from '../model/box';
import { computedTensor } from './computed';
import { bytesOfView, viewAs } from './elements';
import { readBox, streamRowMajor } from './read-tensor';
import { permuted } from './reorder';
import { RowReader } from './row-reader';

const { openSpill } = testPlatform();

const [SMALL, LARGE] = [
  [1000, 10_000],
  [4000, 10_000],
];

test.each([
  ['40 MB transposed', SMALL, [1, 1], true, 1],
  ['160 MB transposed', LARGE, [1, 1], true, 1],
  ['40 MB in 1,000 column slices', SMALL, [1, 1000], false, 1],
  ['160 MB in 10,000 column slices', LARGE, [1, 10_000], false, 1],
  ['8 transposed column slices', SMALL, [1, 8], true, 1],
  ['a grid', SMALL, [2, 500], false, 1],
  ['8 column slices', SMALL, [1, 8], false, 0],
  ['1,000 row slices', SMALL, [1000, 1], false, 0],
])('read about once: %s', async (_, shape, [down, across], transposed, spills) => {
  const { tensor, counted } = matrix(shape, grid(shape, down, across), { transposed });
  await expectInOrder(tensor);
  expect(counted).toMatchObject({ spills, open: 0 });
  expect(counted.passes).toBeLessThan(1.25);
});

test.each([
  ['transposed', SMALL, [1, 1], true, 1],
  ['transposed, and too small for a spill', [2000, 2000], [1, 1], true, 0],
  ['in 1,000 column slices', SMALL, [1, 1000], false, 1],
  ['in 8 column slices', SMALL, [1, 8], false, 0],
])(
  'what a merge or a quantized weight is computed from is read about once: %s',
  async (_, shape, cuts, transposed, spills) => {
    const { tensor, counted } = matrix(shape, grid(shape, cuts[0], cuts[1]), { transposed });
    async function* runs() {
      for await (const { values } of new RowReader(tensor).blocks()) yield bytesOfView(Uint32Array.from(values));
    }
    await expectInOrder(tensor, wholeBox(shape), runs());
    expect(counted).toMatchObject({ spills, open: 0 });
    expect(counted.passes).toBeLessThan(1.25);
  },
);

const SHAPE = [3000, 3000];

test('a box of slices that no straight cut parts', async () => {
  const pinwheel = [
    { start: [0, 0], size: [1000, 2000] },
    { start: [0, 2000], size: [2000, 1000] },
    { start: [2000, 1000], size: [1000, 2000] },
    { start: [1000, 0], size: [2000, 1000] },
    { start: [1000, 1000], size: [1000, 1000] },
  ];
  const { tensor, counted } = matrix(SHAPE, pinwheel, { transposed: true });
  await expectInOrder(tensor, { start: [7, 11], size: [2990, 2901] });
  expect(counted.spills).toBe(1);
  await expect(expectInOrder({ ...tensor, slices: tensor.slices.slice(1) })).rejects.toThrow('are missing');
  expect(counted.open).toBe(0);
});

test('without room for a spill the values are the same', async () => {
  const spill = async () => {
    const opened = await openSpill();
    let tiles = 0;
    return { ...opened, append: (bytes) => (++tiles < 2 ? opened.append(bytes) : undefined) };
  };
  const { tensor, counted } = matrix(SHAPE, [wholeBox(SHAPE)], { transposed: true, spill });
  await expectInOrder(tensor);
  expect(counted).toMatchObject({ spills: 1, open: 0 });
  await expectInOrder({ ...tensor, openSpill: async () => undefined });
});

test('it can be cancelled while it spills', async () => {
  const { tensor, counted } = matrix(SHAPE, [wholeBox(SHAPE)], { transposed: true });
  const job = new Job();
  job.control('cancelled');
  await expect(streamRowMajor(tensor, undefined, job).next()).rejects.toMatchObject({ name: 'AbortError' });
  expect(counted).toMatchObject({ spills: 1, open: 0 });
  expect(counted.passes).toBeLessThan(0.5);
});

test.each([[[0, 2, 1]], [[1, 2, 0]], [[2, 0, 1]]])(
  'weights that are computed transposed can be permuted %j',
  async (order) => {
    const shape = [2, 3, 5];
    const computed = computedTensor('w', {
      shape,
      sources: [matrix([1, 1], [wholeBox([1, 1])]).tensor],
      transposed: true,
      start: () => async (tile, into) => {
        into.forEach((_, at) => {
          const [row, column] = [tile.row + Math.floor(at / tile.columns), tile.column + (at % tile.columns)];
          into[at] = Math.floor(row / 5) * 15 + column * 5 + (row % 5);
        });
      },
    });
    const turned = permuted(computed, order);
    const { elements } = await readBox(turned, wholeBox(turned.shape));
    const strides = rowMajorStrides(shape);
    expect([...viewAs(Float32Array, elements as Uint8Array)]).toEqual(
      indices(30).map((at) => positionOf(at, turned.shape).reduce((sum, i, axis) => sum + i * strides[order[axis]], 0)),
    );
  },
);

test.each([false, true])('long runs of rows come in order, however they lie in the file', async (transposed) => {
  const shape = [1024, 512];
  await expectInOrder(matrix(shape, grid(shape, 4, 1).toReversed(), { transposed }).tensor);
  await expect(expectInOrder(matrix(shape, grid(shape, 4, 1).toSpliced(1, 1)).tensor)).rejects.toThrow('missing');
});
