import { expect, test } from 'vitest';
import { progressLine } from './progress';
import { tableLines } from './table';

const COLUMNS = [
  { heading: 'name', words: true, text: ([name]) => name },
  { heading: 'shape', text: ([, shape]) => shape },
  { heading: 'bytes', optional: true, text: () => '1.00 kB' },
];
const ROWS = [
  ['model.layers.31.self_attn.q_proj.weight', '4096×4096'],
  ['埋め込み', '7'],
];

test('columns line up, with wide characters too', async () => {
  expect(await tableLines(COLUMNS, ROWS, Infinity)).toEqual([
    'name                                         shape    bytes',
    'model.layers.31.self_attn.q_proj.weight  4096×4096  1.00 kB',
    '埋め込み                                         7  1.00 kB',
  ]);
});

test('a narrow terminal loses optional columns first, and then the middles of names', async () => {
  expect((await tableLines(COLUMNS, ROWS, 50))[1]).toBe('model.layers.31.self_attn.q_proj.weight  4096×4096');
  expect((await tableLines(COLUMNS, ROWS, 36))[1]).toBe('model.la…tn.q_proj.weight  4096×4096');
});

test('a name cannot move the cursor', async () => {
  expect((await tableLines(COLUMNS, [['\x1b[2J\n', '1']], Infinity))[1]).toMatch(/^\\u001b\[2J\\u000a /);
});

test('a progress bar has the rate and the time left, and fits', () => {
  const line = (width) => progressLine('Scanning', { done: 1e9, total: 4e9 }, 'bytes', 25, width);
  expect(line(60)).toMatch(/^Scanning {2}█{4}░{11} {2}25% {2}40\.0 MB\/s {2}1 min 15 s left$/);
  expect(line(20).length).toBeLessThan(20);
});
