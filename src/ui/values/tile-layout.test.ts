import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { kernelOrderOf } from '../../models/kernel-order';
import { indexAfterKey, kernelLayouts, tilePage } from './tile-layout';

const FULL_PAGE = { width: 1240, height: 500 };

test.each([
  ['patch_embed.proj.weight', 'safetensors', 'pt', [8, 3, 32, 32], 'OIHW'],
  ['w', 'pytorch', undefined, [8, 8, 1, 1], 'OIHW'],
  ['w', 'lamp', undefined, [3, 3, 7, 7], 'OIHW'],
  ['conv/W', 'tf-v1', undefined, [1, 1, 8, 16], 'HWIO'],
  ['conv/W', 'tf-v2', undefined, [1, 7, 32, 32], 'HWIO'],
  ['conv/kernel:0', 'hdf5', undefined, [7, 7, 3, 3], 'HWIO'],
  ['conv/kernel', 'tflite', undefined, [3, 5, 5, 3], 'OHWI'],
  ['conv.weight', 'safetensors', 'mlx', [3, 3, 3, 3], 'OHWI'],
  // The shape decides where nothing tells the order, or a conversion has kept another framework's names.
  ['w', 'numpy', undefined, [8, 3, 32, 32], 'OIHW'],
  ['w', 'numpy', undefined, [1, 1, 16, 16], 'HWIO'],
  ['conv/kernel', 'lamp', undefined, [3, 3, 32, 64], 'HWIO'],
  ['conv.weight', 'tf-v1', undefined, [16, 8, 1, 1], 'OIHW'],
])('%s in %s (%s) of %j is read as %s', (name, format, declared, shape, layout) => {
  expect(kernelLayouts(shape, kernelOrderOf(name, format, declared))[0]).toBe(layout);
});

test.each([
  ['OIHW', [64, 3, 7, 7]],
  ['HWIO', [7, 7, 3, 61]],
])('%s kernels of %j fill one page, each once', (layout, shape) => {
  const page = tilePage(layout, shape, [0, 0, 0, 0], FULL_PAGE);
  expect(page.selection.map(({ count }) => count)).toEqual(shape);
  expect(page.columns * page.pitch.x).toBeGreaterThan(FULL_PAGE.width / 2);
  expect(page.columns * page.pitch.x).toBeLessThanOrEqual(FULL_PAGE.width);
  expect(page.rows * page.pitch.y).toBeLessThanOrEqual(FULL_PAGE.height);
  const tiles = indices(page.rows).flatMap((row) => indices(page.columns).map((column) => [row, column]));
  const drawn = tiles.filter(([row, column]) => page.placeOf(row, column, 0, 0));
  expect(drawn).toHaveLength(shape.reduce((a, b) => a * b) / 49);
  expect(drawn.map(([row, column]) => page.tileOf(page.placeOf(row, column, 0, 0)))).toEqual(drawn);
});

test('keys go from tile to tile, across blocks and within a tile', () => {
  const shape = [64, 3, 7, 7];
  const page = tilePage('OIHW', shape, [0, 0, 0, 0], FULL_PAGE);
  const after = (key, within = false) => indexAfterKey('OIHW', shape, page, [1, 2, 3, 3], key, within);
  expect(after('ArrowDown')).toEqual([2, 2, 3, 3]);
  expect(after('ArrowLeft')).toEqual([1, 1, 3, 3]);
  expect(page.tileOf(after('ArrowRight'))).toEqual([1, 4]);
  expect(after('ArrowRight', true)).toEqual([1, 2, 3, 4]);
  expect([after('Home'), after('End')]).toEqual([
    [0, 0, 3, 3],
    [63, 2, 3, 3],
  ]);
  expect(after('x')).toBeUndefined();
});
