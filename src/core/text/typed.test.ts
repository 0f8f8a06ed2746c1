import { expect, test } from 'vitest';
import { parseAxes, parseIndex, parseInteger, parseRanges, parseSize } from './typed';

test.each([
  ['7, 0-2, 2 - 3, 9-', 12, '0-3 7-7 9-11'],
  ['0–2,', 12, '0-2'],
  ['０-２', 12, '0-2'],
  ['007,008', 12, '7-8'],
  ['0-99,250', 300, '0-99 250-250'],
  ['0-2, 999', 3000, '0-2 999-999'],
  ['1,000-1,499, 2,000', 3000, '1000-1499 2000-2000'],
  ['5-2,999', 3000, '5-2999'],
])('records %j of %i are %s', (typed, count, wanted) => {
  expect(
    parseRanges(typed, count)
      .map(([start, end]) => `${start}-${end - 1}`)
      .join(' '),
  ).toBe(wanted);
});

test('records that can be read in two ways are refused, with both', () => {
  expect(() => parseRanges('0-2,999', 3000)).toThrow('Write "0-2999" or "0-2, 999"');
});

test.each(['12', '5-2', 'x', '-3', '0:5', '1 2', '1.5', ',', '1,,2', '1,000'])('%j are no records of 12', (typed) => {
  expect(() => parseRanges(typed, 12)).toThrow('numbered 0 to 11');
});

test.each([
  [
    '1,0; 3, 2, 0, 1;',
    [
      [1, 0],
      [3, 2, 0, 1],
    ],
  ],
  ['(1, 0)', [[1, 0]]],
  ['2 0 1', [[2, 0, 1]]],
  ['0,-1,-2', [[0, 2, 1]]],
  ['−2,−1', [[0, 1]]],
])('axes %j are %j', (typed, wanted) => expect(parseAxes(typed)).toEqual(wanted));

test.each(['1.0', '1-0', 'x1,0', '10', '1,-1', '-3,0', '(1,0), (0,2,1)', '1,0; 0,1', 'NCHW'])(
  '%j are no axes',
  (typed) => {
    expect(() => parseAxes(typed)).toThrow(/not an order of axes|two orders/);
  },
);

test.each([
  ['3, 17', [4, 20], [3, 17]],
  ['[3, -1]', [4, 20], [3, 19]],
  ['[3][2]', [4, 20], [3, 2]],
  ['3', [4, 20], [3, 0]],
  ['1,234', [5000], [1234]],
  ['1,234', [5000, 5000], [1, 234]],
  ['1,024, 7', [5000, 5000], [1024, 7]],
  ['1,234, 7', [5000, 5000], [1234, 7]],
])('the index %j in %j is %j', (typed, shape, wanted) => expect(parseIndex(typed, shape)).toEqual(wanted));

test.each([
  ['0:2, 3', 'a whole number for each axis'],
  ['1.5', 'a whole number for each axis'],
  ['1e3', 'a whole number for each axis'],
  ['', 'a whole number for each axis'],
  ['1 2 3 4 5', 'Too many numbers for 4 axes'],
  ['5000', 'Not inside'],
  ['1,234', 'Write "1234" or "1, 234"'],
])('the index %j is refused', (typed, message) => expect(() => parseIndex(typed, [5000, 300, 4, 4])).toThrow(message));

test('numbers are read whole, or not at all', () => {
  expect([parseInteger(' 1,024 ', 1, 'N'), parseSize('.5', 'N'), parseSize('5e3', 'N')]).toEqual([1024, 0.5, 5000]);
  for (const typed of ['2.5', '0', '-1', '2x', '1,5'])
    expect(() => parseInteger(typed, 1, 'N')).toThrow('whole number');
  for (const typed of ['0', '-1', '5 apples', '1,500']) expect(() => parseSize(typed, 'N')).toThrow('above 0');
});
