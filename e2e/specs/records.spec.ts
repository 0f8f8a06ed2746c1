import { readFileSync } from 'node:fs';
import { recordPart } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { writeFiles } from '../support/disk-files';
import { casePaths, expect, test } from '../support/page';
import { choose, column, enter, grid, open, rows, saved, section, showTab } from '../support/views';

const IMAGES = 'recordio-images-jpeg';
const IR_HEADER_BYTES = 24;
const title = (page) => page.getByRole('heading', { name: /^Record \d/ });
const listLines = () =>
  readFileSync(casePaths(IMAGES)[2], 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));

test('the table lists records, and goes to a number or a key', async ({ page }) => {
  await open(page, IMAGES);
  const list = listLines();
  const cells = ['1', '21', '1,212', '1,058', '1', '2', 'triangle/image 21.jpg'];
  await expect(rows(page, 'Records').nth(1).getByRole('gridcell')).toHaveText(cells);
  await expect(await column(page, 'Records', 'key')).toHaveText(list.map(([key]) => key));
  await enter(page, 'Go to record', '17');
  await expect(title(page)).toHaveText('Record 17');
  await enter(page, 'Go to record', '1,2');
  await expect(page.getByRole('alert')).toHaveText('No such number');
  await enter(page, 'Go to record', '24');
  await expect(page.getByRole('alert')).toHaveText('No such number');
  await choose(page, 'key');
  await expect(page.getByRole('alert')).toBeHidden();
  await enter(page, 'Go to record', list[9][0]);
  await expect(title(page)).toHaveText('Record 9');
});

test('labels and sizes are counted', async ({ page }) => {
  await open(page, IMAGES);
  const labels = listLines().map(([, label]) => Number(label));
  await expect(section(page, 'Labels').getByRole('listitem')).toHaveCount(new Set(labels).size);
  for (const item of await section(page, 'Labels').getByRole('listitem').all()) {
    const [label, , count] = (await item.locator('span').allTextContents()).map(Number);
    expect(count).toBe(labels.filter((other) => other === label).length);
  }
  await expect(section(page, 'Record sizes').getByRole('img')).toHaveAccessibleName('Histogram of 24 records');
});

test('the gallery shows the images, and a record or its image can be saved @launcher', async ({ page }) => {
  const { offset, length, image } = madeCase(IMAGES).expected.records.first[1];
  const payload = readFileSync(casePaths(IMAGES)[0]).subarray(offset + 8, offset + 8 + length);
  await open(page, IMAGES);
  await choose(page, 'Gallery');
  const gallery = page.getByRole('listbox', { name: 'Gallery' });
  await expect(gallery.getByRole('img')).toHaveCount(24);
  await expect(gallery.getByRole('img').last()).toHaveJSProperty('naturalWidth', image.width);
  await gallery.press('ArrowRight');
  await expect(title(page)).toHaveText('Record 1');
  await expect(section(page, 'Payload')).toContainText(`${image.width} × ${image.height}`);
  expect(await saved(page, 'Save record')).toEqual({ name: 'record-1.bin', bytes: payload });
  expect(await saved(page, 'Save image')).toEqual({ name: 'image 21.jpg', bytes: payload.subarray(IR_HEADER_BYTES) });
});

test('a payload is shown as text and as hex, with its parts joined', async ({ page }) => {
  const parts = [recordPart('größer'), recordPart('left', 1), recordPart('end', 3)];
  await open(page, writeFiles({ 'a.rec': Buffer.concat(parts) }));
  await expect(section(page, 'Payload')).toContainText('größer');
  await choose(page, 'Hex');
  await expect(page.getByLabel('Payload in hex')).toContainText('67 72 c3 b6 c3 9f 65 72');
  await grid(page, 'Records').press('ArrowDown');
  await expect(page.getByLabel('Payload in hex')).toContainText('6c 65 66 74 0a 23 d7 ce');
  await expect(await column(page, 'Records', 'parts')).toHaveText(['1', '2']);
});

test('SageMaker fields are decoded, and also appear as tensors', async ({ page }) => {
  const { first, stacked } = madeCase('recordio-sagemaker-dense').expected.records;
  await open(page, 'recordio-sagemaker-dense');
  for (const name of ['features/patch', 'features/tokens'])
    await expect(section(page, 'Payload')).toContainText(first[0].fields[name].values.join(', '));
  await showTab(page, 'Tensors');
  await expect(await column(page, 'Tensors', 'name')).toHaveText(stacked.map(({ name }) => name).sort());
});

test('any of ten million records can be reached @slow', async ({ page }) => {
  test.slow();
  const empty = Buffer.alloc(8 * 9_999_999, recordPart(''));
  await open(page, writeFiles({ 'many.rec': Buffer.concat([empty, recordPart('the last')]) }));
  await grid(page, 'Records').evaluate((element) => element.scrollTo(0, element.scrollHeight));
  const last = rows(page, 'Records').last();
  await expect(last.getByRole('gridcell')).toHaveText(['9,999,999', '79,999,992', '8', '1', '']);
  await last.click();
  await expect(section(page, 'Payload')).toContainText('the last');
  await enter(page, 'Go to record', '5,000,001');
  await expect(grid(page, 'Records').getByRole('row', { selected: true })).toContainText('40,000,008');
});
