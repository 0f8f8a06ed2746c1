// Nothing is dropped in silence: what a conversion leaves out, passes over or cannot understand is said in its plan.
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { lampList, recordPart } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { convertTo, openDialog, runDialog } from '../support/convert';
import { writeFiles } from '../support/disk-files';
import { casePaths, chooseFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button, column, open } from '../support/views';

const JPEG = Buffer.from([0xff, 0xd8, 0xff, 0xe0]);
const losses = (dialog: Locator) => dialog.getByLabel('Losses and changes');

/** A safetensors file of float32 zeros. */
function safetensors(shapes: Record<string, number[]>, metadata = {}) {
  let end = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => [
    name,
    { dtype: 'F32', shape, data_offsets: [end, (end += shape.reduce((a, b) => a * b, 4))] },
  ]);
  const header = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, Buffer.alloc(end)]);
}

/** Opens a case's .rec and .idx beside an .lst of these lines, which are made from the case's own. */
async function openWithList(page: Page, name: string, edit: (lines: string[][]) => string[][]) {
  const paths = casePaths(name);
  const own = paths.find((path) => path.endsWith('.lst'));
  const lines = (own ? readFileSync(own, 'utf8').trim().split('\n') : []).map((line) => line.split('\t'));
  const text = edit(lines)
    .map((fields) => `${fields.join('\t')}\n`)
    .join('');
  await open(page, [
    ...paths.filter((path) => path !== own),
    ...writeFiles({ [basename(paths[0]).replace('.rec', '.lst')]: text }),
  ]);
}

const extracted = async (page: Page) =>
  readFileSync((await convertTo(page, 'zip', test.info().outputDir))[0], 'latin1');

test('record numbers are read strictly, and the plan counts them @slow', async ({ page }) => {
  await open(page, writeFiles({ 'a.rec': Buffer.concat(Array.from({ length: 3000 }, () => recordPart('text'))) }));
  const dialog = await openDialog(page, 'recordio');
  const records = dialog.getByRole('textbox', { name: 'Records' });
  await records.fill('0-2,999');
  await expect(dialog.getByRole('alert')).toContainText('Write "0-2999" or "0-2, 999"');
  await expect(page.getByTestId('convert-start')).toBeDisabled();
  await records.fill('1,000-1,999');
  await expect(dialog.getByLabel('Output files')).toContainText('1,000 records');

  await dialog.getByRole('combobox', { name: 'Content' }).selectOption('index');
  await expect(dialog.getByLabel('Output files').getByRole('listitem')).toHaveText([/^a\.idx/]);
  await dialog.getByRole('textbox', { name: 'Name' }).fill('b');
  await expect(losses(dialog)).toContainText('they look for a.idx beside a.rec');
});

test('a change that matches nothing says so, and offers what it could match @slow', async ({ page }, { outputDir }) => {
  await open(page, writeFiles({ 'a.safetensors': safetensors({ w1: [2, 3, 4, 5], 'norm/moving_mean': [5] }) }));
  const dialog = await openDialog(page, 'tf-v1');
  await dialog.getByLabel('Slices').fill('1,5');
  await expect(dialog.getByRole('alert')).toContainText('Slices must be a whole number');
  await dialog.getByLabel('Slices').fill('6');
  await expect(losses(dialog)).toContainText('Nothing is resharded');
  await dialog.getByLabel('Cast floats').selectOption('float16');
  await expect(losses(dialog)).toContainText('tf.train.load_checkpoint cannot read float16');

  await page.getByTestId('convert-format').selectOption('safetensors');
  await dialog.getByLabel('Rename: pattern').fill('kernel(\\d)');
  await dialog.getByLabel('Rename: replacement').fill('conv\\1');
  await expect(losses(dialog)).toContainText('Nothing is renamed');
  await dialog.getByLabel('Rename: pattern').fill('w(\\d)');
  await expect(dialog.getByLabel('New names')).toContainText('w1 → conv1');
  await dialog.getByLabel('Rule 2: pattern').fill('^conv');
  await dialog.getByLabel('Rule 2: replacement').fill('features.');
  await expect(dialog.getByLabel('New names')).toContainText('w1 → features.1');

  await button(dialog, 'TensorFlow to PyTorch').click();
  await expect(losses(dialog).getByRole('listitem').first()).toContainText(/Nothing is permuted.*w1/);
  await button(dialog, 'Permute these').click();
  await expect(losses(dialog)).toContainText('Axes are put in the order 3, 2, 0, 1');
  await dialog.getByLabel('Permute: axes').fill('0.1');
  await expect(dialog.getByRole('alert')).toContainText('not an order of axes');
  await dialog.getByLabel('Permute: axes').fill('-1,0,1,-2');
  await expect(losses(dialog)).toContainText('Axes are put in the order 3, 0, 1, 2');
  const [path] = await runDialog(page, outputDir);
  expect(readFileSync(path, 'latin1')).toContain('"features.1":{"dtype":"F16","shape":[5,2,3,4]');
});

test('a cast takes float8, and calls a value that becomes zero a loss', async ({ page }) => {
  await open(page, 'safetensors-dtypes');
  let dialog = await openDialog(page, 'safetensors');
  await dialog.getByLabel('Cast floats').selectOption('bfloat16');
  await expect(losses(dialog)).toContainText('float8_e4m3fn is cast to bfloat16, with every value exact');
  await page.reload();
  await open(page, writeFiles(lampList({ epsilons: [-1, 1e-9, 1] })));
  dialog = await openDialog(page, 'safetensors');
  await dialog.getByLabel('Cast floats').selectOption('float16');
  await expect(losses(dialog).getByRole('listitem').first()).toContainText(/^loss.*become zero.*epsilons/);
});

test("the source's own idea of a format is not passed on to loaders", async ({ page }, { outputDir }) => {
  await open(page, writeFiles({ 'a.safetensors': safetensors({ w: [2] }, { format: 'np' }) }));
  const [path] = await convertTo(page, 'safetensors', outputDir, (dialog) =>
    expect(losses(dialog)).toContainText('moves to "source_format"'),
  );
  expect(readFileSync(path, 'latin1')).toContain('{"format":"pt","source_format":"np"}');
});

test('complex128 is aligned for lamp', async ({ page }, { outputDir }) => {
  const tensors = [
    { dims: [1], dataType: 7, byteOffset: 16, byteLength: 8 },
    { dims: [1], dataType: 10, byteOffset: 0, byteLength: 16 },
  ];
  const list = JSON.stringify({ tensors, location: 'a.data', byteOffset: 0, byteLength: 24 });
  await open(page, writeFiles({ a: list, 'a.data': Buffer.alloc(24) }));
  const paths = await convertTo(page, 'lamp', outputDir);
  expect(JSON.parse(readFileSync(paths[1], 'utf8')).tensors).toMatchObject([{ byteOffset: 0 }, { byteOffset: 16 }]);
});

test('a save that the browser blocks is not called a full disk @slow', async ({ page }) => {
  await open(page, 'lamp-no-extension');
  // Chromium's safety check cannot be made to fail, so the session's worker is given the error that it raises.
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      FileSystemWritableFileStream.prototype.close = () =>
        Promise.reject(new DOMException('Blocked by Safe Browsing.', 'AbortError'));
    });
  }
  await page.evaluate(() => void (window.showDirectoryPicker = () => navigator.storage.getDirectory()));
  await openDialog(page, 'numpy');
  await page.getByTestId('convert-start').click();
  await expect(page.getByTestId('convert-status')).toContainText('the browser blocked it (Blocked by Safe Browsing)');
});

test('images are offered for packing beside a checkpoint, and what is left out is said @slow', async ({ page }, {
  outputDir,
}) => {
  const images = ['cat/a.jpg', 'cat/b.jfif', 'dog/c.jpg', 'dog/d.gif', 'cat/.ipynb_checkpoints/a-checkpoint.jpg'];
  const [older] = writeFiles({
    'pets/older.rec': recordPart('text'),
    'pets/dog/e.tif': 'II*\0',
    'pets/dog/broken.jpg': '<html>',
    ...Object.fromEntries(images.map((path) => [`pets/${path}`, JPEG])),
  });
  await chooseFiles(page, [dirname(older)]);
  await waitForState(page, 'ready');
  await button(page, 'Pack into RecordIO…').click();
  const dialog = page.getByRole('dialog');
  for (const said of ['dog/d.gif', 'a-checkpoint.jpg', 'older.rec', '2 labels'])
    await expect(losses(dialog)).toContainText(said);
  const paths = await runDialog(page, outputDir);
  await expect(page.getByTestId('convert-status')).toContainText('dog/broken.jpg');
  expect(readFileSync(paths[2], 'utf8').match(/\S+$/gm)).toEqual(['cat/a.jpg', 'cat/b.jfif', 'dog/c.jpg', 'dog/e.tif']);
});

test("a stale .lst gives no image another's name", async ({ page }) => {
  await openWithList(page, 'recordio-images-jpeg', (lines) =>
    lines.map(([id, label, path]) => [id, String(Number(label) + 1), path]),
  );
  expect((await exportReport(page)).checkpoints[0].problems).toMatchObject([
    { message: expect.stringContaining('is not the list that') },
  ]);
  await expect(page.getByRole('columnheader', { name: 'name' })).toHaveCount(0);
  const zip = await extracted(page);
  expect(zip).toContain('00.jpg');
  expect(zip).not.toContain('disc/');
});

test("InsightFace's .lst names the images by its lines", async ({ page }) => {
  const { first } = madeCase('recordio-insightface').expected.records!;
  await openWithList(page, 'recordio-insightface', () =>
    [0, 0, 0, 1, 1, 2, 2, 2, 2].map((person, line) => ['1', `faces/${line + 1}.jpg`, String(person)]),
  );
  await expect((await column(page, 'Records', 'name')).first()).toHaveText(`faces/${first[0].id}.jpg`);
  expect(await extracted(page)).toContain('faces/9.jpg,8,9,2');
});

test('labels that only the .lst has are shown and extracted, and an empty path is no name', async ({ page }) => {
  await openWithList(page, 'recordio-images-jpeg', (lines) => lines.map(([id, label]) => [id, label, '0.25', '']));
  await expect((await column(page, 'Records', 'labels')).first()).toHaveText('0, 0.25');
  await expect(page.getByRole('columnheader', { name: 'name' })).toHaveCount(0);
  expect((await exportReport(page)).checkpoints[0].problems).toMatchObject([
    { message: expect.stringContaining('has labels that') },
  ]);
  expect(await extracted(page)).toContain('00.jpg,0,1,0,0.25');
});

test('Verify holds an output against the checkpoint that it was made from', async ({ page }, { outputDir }) => {
  await open(page, [...casePaths('safetensors-step-100'), ...writeFiles(lampList({ other: [1] }))]);
  const picker = page.getByRole('combobox', { name: 'Checkpoint' });
  for (const index of [0, 1]) {
    await picker.selectOption({ index });
    await waitForState(page, 'ready');
    const { tensors } = (await exportReport(page)).checkpoints[0];
    const dialog = await openDialog(page, 'numpy');
    await expect(button(dialog, 'Verify')).toHaveCount(0);
    await runDialog(page, outputDir);
    await button(dialog, 'Verify').click();
    await expect(dialog).toContainText(`Verified: read back, ${tensors.length} tensor`);
    await button(dialog, 'Close').click();
  }
});
