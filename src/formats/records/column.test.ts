import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Column } from './column';

test('runs and single values can end anywhere on a page', () => {
  const column = new Column(Uint32Array);
  for (const length of [0, 65_535, 65_535, 0, 140_000, 3]) {
    column.append(Uint32Array.from(indices(length), (index) => column.length + index));
    column.push(column.length);
  }
  const all = column.pages().flatMap((page) => [...page]);
  expect(all).toEqual(indices(271_079));
  expect(column.at(200_000)).toBe(200_000);
});
