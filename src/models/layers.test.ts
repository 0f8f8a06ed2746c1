import { expect, test } from 'vitest';
import { indices } from '../core/collections';
import { kindsOf, layerCount } from './layers';

const listed = (shapes) => Object.entries(shapes).map(([name, shape]) => ({ name, shape }));
const folded = (shapes) =>
  kindsOf(listed(shapes)).map(({ label, members }) => `${label} in ${[...members.keys()].join()}`);

test('92,000 tensors of experts fold into a few kinds', () => {
  const names = indices(61).flatMap((layer) =>
    indices(500).flatMap((expert) =>
      ['w1', 'w2', 'w3'].map((part) => `model.layers.${layer}.experts.${expert}.${part}.weight`),
    ),
  );
  const tensors = ['lm_head.weight', ...names].map((name) => ({ name, shape: [2, 2] }));
  expect(kindsOf(tensors).map(({ label }) => label)).toEqual([
    'lm_head.weight',
    ...['w1', 'w2', 'w3'].map((part) => `model.layers.*.experts.{0-499}.${part}.weight`),
  ]);
  expect(layerCount(tensors)).toBe(61);
});

test.each([
  [
    { 'dense/kernel': [2], 'dense_1/kernel': [2], 'dense_2/kernel': [3], step: [] },
    ['dense_*/kernel in 0,1,2', 'step in 0'],
    3,
  ],
  [{ 'layer1/w': [2], 'layer2/w': [3], 'layer1/w/Adam_1': [2] }, ['layer*/w in 1,2', 'layer*/w/Adam_1 in 1'], 2],
  [{ 0: [4, 4], 1: [4], 2: [4, 4], 3: [4], 4: [2] }, ['* [4, 4] in 0,1', '* [4] in 0,1', '* [2] in 0'], undefined],
  [
    { 'h.0.mlp.0.w': [2, 8], 'h.0.mlp.2.w': [8, 2], 'h.1.mlp.0.w': [2, 8] },
    ['h.*.mlp.0.w in 0,1', 'h.*.mlp.2.w in 0'],
    2,
  ],
  [{ 'conv1.weight': [3], 'conv2.weight': [5], w1: [1] }, ['conv*.weight in 1,2', 'w1 in 0'], undefined],
])('%j folds', (shapes, kinds, layers) => {
  expect([folded(shapes), layerCount(listed(shapes))]).toEqual([kinds, layers]);
});
