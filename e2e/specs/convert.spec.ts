import { createHash } from 'node:crypto';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Page } from '@playwright/test';
import { convertTo, openDialog, runDialog, salvage } from '../support/convert';
import { sparseLamp } from '../support/disk-files';
import { madeCase } from '../../src/testing/corpus';
import { chooseFiles, expect, reportOf, test, waitForState } from '../support/page';
import { open, showTab } from '../support/views';

const reopen = async (page: Page, paths: string[]) => (await reportOf(page, paths)).checkpoints[0];

const hashes = (tensors: { name: string; sha256?: string }[]) =>
  Object.fromEntries(tensors.map(({ name, sha256 }) => [name, sha256]));

const largeVector = (bytes: number) => sparseLamp({ vector: { dims: [bytes / 4], last: [7] } });

/** No script can operate the native picker, so it is made to answer with a folder in the browser's own storage. */
async function stubPicker(page: Page) {
  await page.evaluate(() => void (window.showDirectoryPicker = () => navigator.storage.getDirectory()));
  return () =>
    page.evaluate(async () => (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).sort());
}

for (const format of ['lamp', 'tf-v1', 'recordio', 'safetensors', 'numpy']) {
  test(`sliced shards become ${format}, with every hash kept`, async ({ page }, { outputDir }) => {
    await open(page, 'tf-v1-sharded');
    const reopened = await reopen(page, await convertTo(page, format, outputDir));
    expect(reopened.format).toBe(format);
    expect(hashes(reopened.tensors)).toEqual(hashes(madeCase('tf-v1-sharded').expected.tensors));
  });
}

test('the plan follows the options, and the output follows the plan @launcher', async ({ page }, { outputDir }) => {
  await open(page, 'tf-v1-trained-adam');
  const dialog = await openDialog(page, 'safetensors');
  await dialog.getByLabel(/Drop optimizer state \(saves/).check();
  await dialog.getByLabel('Rename: pattern').fill('/');
  await dialog.getByLabel('Rename: replacement').fill('.');
  await dialog.getByLabel('Cast floats').selectOption('bfloat16');
  await dialog.getByRole('button', { name: 'TensorFlow to PyTorch' }).click();
  await dialog.getByLabel('Shard size in MB').fill('0.004');
  const kernel = madeCase('tf-v1-trained-adam').expected.tensors.find(({ name }) => name.endsWith('/weights'))!;
  const renamed = kernel.name.replaceAll('/', '.');
  await expect(dialog.getByLabel('New names')).toContainText(`${kernel.name} → ${renamed}`);
  await expect(dialog.getByLabel('Losses and changes')).toContainText('float32 is cast to bfloat16');
  await expect(dialog.getByLabel('Output files')).toContainText('model-converted.safetensors.index.json');

  const paths = await runDialog(page, outputDir);
  await dialog.getByRole('button', { name: 'Verify' }).click();
  await expect(dialog).toContainText('Verified: read back, 7 tensors');
  const { tensors } = await reopen(page, paths);
  expect(tensors).toHaveLength(7);
  expect(tensors).toContainEqual(
    expect.objectContaining({ name: renamed, dtype: 'bfloat16', shape: kernel.shape.toReversed() }),
  );
});

test('losses are shown before anything is written, and a bad option blocks the run', async ({ page }) => {
  await open(page, 'tf-v1-dtypes');
  const dialog = await openDialog(page, 'safetensors');
  await expect(dialog.getByLabel('Losses and changes')).toContainText('safetensors has no complex128');
  await dialog.getByLabel('Rename: pattern').fill('(');
  await expect(dialog.getByRole('alert')).toContainText('Invalid regular expression');
  await expect(page.getByTestId('convert-start')).toBeDisabled();
});

test('a picked folder gets the files, and none is ever written over', async ({ page }) => {
  await open(page, 'lamp-no-extension');
  const listing = await stubPicker(page);
  const dialog = await openDialog(page, 'lamp');
  await page.getByTestId('convert-start').click();
  await dialog.getByRole('button', { name: 'Verify' }).click();
  await expect(dialog).toContainText('Verified: read back, 6 tensors');
  await page.getByTestId('convert-start').click();
  await expect(page.getByTestId('convert-status')).toHaveAttribute('data-state', 'failed');
  await expect(dialog).toContainText('no file is ever written over');
  expect(await listing()).toEqual(['checkpoint-converted.json', 'checkpoint-converted.json.data']);
});

test('a full disk ends in a message, and leaves no file', async ({ page }) => {
  await open(page, largeVector(20e6));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize: 5e6 });
  const listing = await stubPicker(page);
  await openDialog(page, 'safetensors');
  await page.getByTestId('convert-start').click();
  await expect(page.getByTestId('convert-status')).toContainText('the disk is full');
  expect(await listing()).toEqual([]);
});

test('a large output is streamed to its download @slow', async ({ page }, { outputDir }) => {
  const length = 80e6;
  const source = largeVector(length);
  await open(page, source);
  const [path] = await convertTo(page, 'safetensors', outputDir);
  const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
  expect(basename(path)).toBe('sparse-converted.safetensors');
  expect(digest((await readFile(path)).subarray(-length))).toBe(digest(await readFile(source[1])));
});

test('cancelling a streamed download makes it fail, not end early @slow', async ({ page }) => {
  await open(page, largeVector(1.5e9));
  const dialog = await openDialog(page, 'safetensors');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByTestId('convert-start').click()]);
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByTestId('convert-status')).toContainText('Cancelled');
  expect(await download.failure()).not.toBeNull();
});

test('a source that changed after the drop is not converted', async ({ page }) => {
  const source = largeVector(1e6);
  await open(page, source);
  // Otherwise the inspector may notice the change before the conversion does.
  await showTab(page, 'Metadata');
  await openDialog(page, 'numpy');
  await expect(page.getByTestId('convert-start')).toBeEnabled();
  await writeFile(source[1], new Uint8Array(1e6 + 8));
  await page.getByTestId('convert-start').click();
  await expect(page.getByTestId('convert-status')).toContainText('sparse.data was changed');
});

test('some records are extracted @launcher', async ({ page }, { outputDir }) => {
  await open(page, 'recordio-images-jpeg');
  const [zip] = await convertTo(page, 'zip', outputDir, (dialog) =>
    dialog.getByRole('textbox', { name: 'Records' }).fill('0-1'),
  );
  const text = await readFile(zip, 'latin1');
  for (const name of ['disc/image 1.jpg', 'triangle/image 21.jpg', 'labels.csv']) expect(text).toContain(name);
  expect(text).not.toContain('image 7.jpg');
});

test('a damaged record file is repaired', async ({ page }, { outputDir }) => {
  await open(page, 'recordio-garbage-middle');
  const agree = async (dialog) => {
    await expect(page.getByTestId('convert-salvage')).toContainText('The source is damaged');
    await expect(page.getByTestId('convert-start')).toBeDisabled();
    await salvage(dialog);
  };
  const repaired = await reopen(page, await convertTo(page, 'recordio', outputDir, agree));
  expect(repaired).toMatchObject({
    problems: [],
    records: { sha256: madeCase('recordio-garbage-middle').expected.records!.sha256 },
  });
});

test('a folder of images is packed, with a label for each subfolder', async ({ page }, { outputDir }) => {
  await open(page, 'recordio-images-jpeg');
  const [image] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Save image' }).click(),
  ]);
  for (const name of ['cat/a.jpg', 'cat/b.jpg', 'dog/c.jpg']) await image.saveAs(join(outputDir, 'pets', name));
  await chooseFiles(page, [join(outputDir, 'pets')]);
  await waitForState(page, 'failed');
  const packed = await reopen(page, await convertTo(page, 'recordio', outputDir));
  const { size } = await stat(join(outputDir, 'pets/cat/a.jpg'));
  expect(packed.records).toMatchObject({ count: 3, bytes: 3 * (24 + size) });
  await expect(page.getByRole('row').filter({ hasText: 'dog/c.jpg' }).getByRole('gridcell').nth(-2)).toHaveText('1');
});

test('a matrix and its labels become SageMaker records @slow', async ({ page }, { outputDir }) => {
  await open(page, 'recordio-sagemaker-dense');
  const paths = await convertTo(page, 'recordio', outputDir, async (dialog) => {
    await dialog.getByRole('combobox', { name: 'Content' }).selectOption('sagemaker');
    await dialog.getByRole('combobox', { name: 'Matrix' }).fill('features/values');
    await dialog.getByRole('combobox', { name: 'Labels' }).fill('label/values');
  });
  const wanted = madeCase('recordio-sagemaker-dense').expected.records!.stacked!.filter(({ name }) =>
    name.endsWith('/values'),
  );
  expect(hashes((await reopen(page, paths)).tensors)).toEqual(hashes(wanted));
});
