import { expect, test } from 'vitest';
import { sortedRows } from './sorting';

test('a change to NaN sorts as the greatest, and a missing one comes last', () => {
  const rows = [
    { name: 'new', relativeL2: null },
    { name: 'broken', relativeL2: null, nonFinite: true },
    { name: 'small', relativeL2: 0.1 },
    { name: 'large', relativeL2: 2 },
  ];
  const names = (descending) => sortedRows(rows, 'relativeL2', descending).map(({ name }) => name);
  expect(names(true)).toEqual(['broken', 'large', 'small', 'new']);
  expect(names(false)).toEqual(['small', 'large', 'broken', 'new']);
});
