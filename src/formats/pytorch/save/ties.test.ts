import { expect, test } from 'vitest';
import { spanOf } from '../../../core/model/box';
import { tiesAmong } from './ties';

function ties(...views) {
  const listed = views.map(([offset, shape, strides], index) => ({
    index,
    view: { dtype: 'uint8', storage: { key: '0' }, offset, shape, strides, length: spanOf(shape, strides) },
  }));
  return Object.fromEntries(tiesAmong(listed));
}

test('parts of a flat buffer are not tied, but a view within one of them is', () => {
  expect(ties([10, [10], [1]], [0, [10], [1]], [20, [10], [1]], [12, [2], [3]], [18, [4], [1]])).toEqual({ 3: 0 });
});

test('interleaved columns are not tied, unless they are the same view', () => {
  expect(ties([0, [5], [2]], [1, [4], [2]], [1, [4], [2]])).toEqual({ 2: 1 });
});

test('a later, larger tensor is not tied to a part of itself', () => {
  expect(ties([2, [2], [1]], [0, [10], [1]])).toEqual({});
});
