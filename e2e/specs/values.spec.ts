import { createHash } from 'node:crypto';
import { madeCase } from '../../src/testing/corpus';
import { sparseLamp } from '../support/disk-files';
import { expect, test } from '../support/page';
import { enter, grid, open, section, selectTensor } from '../support/views';

// Wide enough for every column of the small tensors.
test.use({ viewport: { width: 4400, height: 900 } });

const cells = (page) => grid(page, 'Values').getByRole('gridcell');
const sha256 = (values) => createHash('sha256').update(values).digest('hex');
const rightHash = (from, name) => madeCase(from).expected.tensors.find((tensor) => tensor.name === name).sha256;

async function shown(page, count) {
  await expect(cells(page)).toHaveText(Array(count).fill(/./));
  return cells(page).allTextContents();
}

test('every value of a column-sliced tensor is exact and in its place', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await selectTensor(page, 'columns');
  expect(sha256(Float32Array.from(await shown(page, 60)))).toBe(rightHash('tf-v1-slices', 'columns'));
});

test('a tensor of rank 3 is shown plane by plane', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await selectTensor(page, 'rank3');
  const values = [];
  for (const plane of ['0', '1', '2', '3']) {
    await section(page, 'Values').getByLabel('Index on axis 0').fill(plane);
    values.push(...(await shown(page, 30)));
  }
  expect(sha256(Int32Array.from(values))).toBe(rightHash('tf-v1-slices', 'rank3'));
});

test('int64, complex and string values are exact @launcher', async ({ page }) => {
  await open(page, 'tf-v1-dtypes');
  await selectTensor(page, 'int64');
  expect(sha256(BigInt64Array.from(await shown(page, 24)))).toBe(rightHash('tf-v1-dtypes', 'int64'));
  await selectTensor(page, 'complex128');
  const parts = (await shown(page, 12)).flatMap((text) => text.match(/-?[\d.]+(e[+-]\d+)?/g));
  expect(sha256(Float64Array.from(parts))).toBe(rightHash('tf-v1-dtypes', 'complex128'));
  await selectTensor(page, 'string');
  const long = `"${'x'.repeat(300)}"`;
  await expect(cells(page)).toHaveText(['""', '"plain"', '"naïve 重み"', 'b"\\x00\\xff\\xfe"', long, '"two\\nlines"']);
});

test('cells that no slice covers say so', async ({ page }) => {
  await open(page, 'tf-v1-missing-shard');
  await selectTensor(page, 'embedding');
  const marked = section(page, 'Values').getByRole('status');
  await enter(page, 'Go to index', '33, 2');
  await expect(marked).toHaveText(/^\[33, 2\] = -?\d/);
  await grid(page, 'Values').press('ArrowDown');
  await expect(marked).toHaveText('[34, 2] = missing');
  for (const [text, refusal] of [
    ['100', 'Not inside [100, 8]'],
    ['0, -9', 'Not inside [100, 8]'],
    ['1, 2, 3', 'Too many numbers for 2 axes'],
    ['0:2', 'Type a whole number for each axis'],
    ['1.5', 'Type a whole number for each axis'],
    ['x', 'Type a whole number for each axis'],
  ]) {
    await enter(page, 'Go to index', '0');
    await enter(page, 'Go to index', text);
    await expect(section(page, 'Values').getByRole('alert')).toHaveText(refusal);
  }
});

test('the scroll bars reach the last cell of a million rows @slow', async ({ page }) => {
  await open(page, sparseLamp({ tall: { dims: [1_000_000, 20], last: [6.5, 7.25] } }));
  await expect(cells(page).first()).toHaveText('0');
  await grid(page, 'Values').evaluate((element) => element.scrollTo(element.scrollWidth, element.scrollHeight));
  await expect(cells(page).last()).toHaveText('7.25');
  await expect(grid(page, 'Values').getByRole('rowheader').last()).toHaveText('999999');
  await enter(page, 'Go to index', '-1, -2');
  await expect(section(page, 'Values').getByRole('status')).toHaveText('[999999, 18] = 6.5');
});
