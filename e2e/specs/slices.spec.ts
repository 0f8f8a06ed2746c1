import { readFileSync } from 'node:fs';
import { writeFiles } from '../support/disk-files';
import { casePaths, expect, test } from '../support/page';
import { boxOf, column, grid, open, rows, section, selectTensor } from '../support/views';

const drawing = (page) => page.getByRole('img', { name: 'Slice extents' });
const box = (page, title) => drawing(page).locator('rect', { hasText: title });

test('boxes are to scale, and linked both ways to a list in order of extent @launcher', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await selectTensor(page, 'grid');
  // The file lists these backwards.
  const extents = ['0:2', '2:7', '7:11'].flatMap((down) =>
    ['0:5', '5:6', '6:13'].map((across) => `[${down}, ${across}]`),
  );
  await expect(await column(page, 'Slices', 'extent')).toHaveText(extents.slice(0, 7));
  await expect(await column(page, 'Slices', 'bytes')).toHaveText(['40', '8', '56', '100', '20', '140', '80']);

  const measure = (rect) =>
    rect.evaluate((element) => ['x', 'y', 'width', 'height'].map((name) => element[name].baseVal.value));
  const [left, top, fiveCells] = await measure(box(page, '[0:2, 0:5]'));
  const [x, y, width, height] = await measure(box(page, '[7:11, 6:13]'));
  const cells = [x - left, y - top, width, height].map((pixels) => (5 * pixels) / fiveCells);
  expect(cells).toEqual([6, 7, 7, 4].map((count) => expect.closeTo(count)));

  await box(page, '[7:11, 6:13]').click();
  await expect(grid(page, 'Slices').getByRole('row', { selected: true })).toContainText('[7:11, 6:13]');
  await rows(page, 'Slices').filter({ hasText: '[2:7, 6:13]' }).click();
  await expect.poll(() => measure(drawing(page).locator('.selected'))).toEqual(await measure(box(page, '[2:7, 6:13]')));
});

test('a gap is drawn and listed in its place, between boxes coloured by file', async ({ page }) => {
  await open(page, 'tf-v1-missing-shard');
  await selectTensor(page, 'embedding');
  await expect(section(page, 'Slices')).toContainText('2 slices, 1 gap');
  await expect(await column(page, 'Slices', 'extent')).toHaveText(['[0:34, :]', '[34:67, :]', '[67:100, :]']);
  await expect(await column(page, 'Slices', 'file')).toHaveText([/00000-of/, 'missing', /00002-of/]);
  await expect(await column(page, 'Slices', 'bytes')).toHaveText(['1,088', '', '1,056']);
  const [above, gap] = [box(page, '[0:34, :]'), box(page, '[34:67, :] is in no slice')];
  expect((await boxOf(gap)).height / (await boxOf(above)).height).toBeCloseTo(33 / 34, 1);
  await expect(box(page, '[67:100, :]')).not.toHaveAttribute('fill', await above.getAttribute('fill'));
});

test('an overlap is marked, and none of its values is shown', async ({ page }) => {
  const [first, last] = casePaths('tf-v1-missing-shard').map((path) => readFileSync(path));
  await open(page, writeFiles({ 'm-00000-of-00003': first, 'm-00001-of-00003': first, 'm-00002-of-00003': last }));
  await selectTensor(page, 'dense/kernel');
  await expect(section(page, 'Slices')).toContainText('3 slices, 1 overlap');
  await expect(box(page, '[:, 0:4] is in more than one slice')).toBeVisible();
  await expect(grid(page, 'Values').getByRole('gridcell').first()).toHaveText('overlap');
});

test('a tensor of rank 3 is drawn on any two axes', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await selectTensor(page, 'rank3');
  await expect(drawing(page).locator('.slice')).toHaveCount(4);
  await section(page, 'Slices').getByRole('combobox', { name: 'rows' }).selectOption('1');
  await expect(drawing(page).locator('.slice')).toHaveText([/^\[0:1, :, 0:4\]/, /^\[0:1, :, 4:6\]/]);
});

test("a ZeRO parameter's pieces are listed by rank", async ({ page }) => {
  await open(page, 'deepspeed-zero3');
  await selectTensor(page, 'layers.0.0.bias');
  await expect(page.getByRole('region', { name: 'Slices' })).toContainText(
    /\[0:5\]rank 0.*\[5:10\]rank 1.*\[10:13\]rank 2/,
  );
});
