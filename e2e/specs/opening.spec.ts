import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { writeFiles } from '../support/disk-files';
import { casePaths, dropFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button, column, grid, open, section, selectTensor, showTab } from '../support/views';

async function expectWhole(page, name) {
  await expect(page.getByTestId('status')).toHaveText('Scanned');
  expect(mismatches(await exportReport(page), madeCase(name).expected)).toEqual([]);
}

test('a drop replaces what was open', async ({ page }) => {
  const { tensors } = madeCase('tf-v1-sharded').expected;
  await open(page, 'recordio-text');
  await dropFiles(page, casePaths('tf-v1-sharded'));
  await expect(page.getByRole('banner')).toContainText(`TensorFlow V1 · 3 files · ${tensors.length} tensors`);
  await expect(page.getByRole('tab', { name: 'Records' })).toBeHidden();
  await expectWhole(page, 'tf-v1-sharded');
});

test('a dropped folder is read past its first hundred entries, and into its subfolders @slow', async ({ page }) => {
  const notes = Array.from({ length: 230 }, (_, index) => [`run/note-${index}.txt`, 'text']);
  const { list, 'list.data': blob } = lampList({ deep: [4, 7] });
  const [first] = writeFiles({ ...Object.fromEntries(notes), 'run/a/b/list': list, 'run/a/b/list.data': blob });
  await open(page, [dirname(first)]);
  await expect(await column(page, 'Tensors', 'max')).toHaveText(['7']);
  await showTab(page, 'Files');
  await expect(section(page, 'a/b/list.data')).toBeVisible();
  await expect(section(page, 'Other files')).toContainText('and 30 more');
});

test('every sample opens with one click, and has only its intended faults @slow', async ({ page }) => {
  const faults = { run: ', with 24 faults', repair: ', with 1 fault', diverged: ', with 5 faults' };
  const samples = await (await page.request.get('samples/index.json')).json();
  expect(samples.length).toBeGreaterThanOrEqual(3);
  for (const [index, { id, files }] of samples.entries()) {
    await section(page, 'Samples').getByRole('link').nth(index).click();
    await expect(page.getByTestId('status')).toHaveText(`Scanned${faults[id] ?? ''}`);
    if (id === 'probe') await expect(page.locator('.probe .verdict')).toBeVisible();
    await showTab(page, 'Files');
    const weights = files.findLast((file) => !file.includes('tokenizer'));
    await expect(section(page, id === 'run' ? 'checkpoint-200/model.safetensors' : weights)).toBeVisible();
    await page.getByRole('button', { name: 'Tensorglass' }).click();
  }
});

test('a training folder offers every step, and starts on the current one', async ({ page }) => {
  await open(page, 'tf-v1-training-folder');
  const steps = page.getByRole('combobox', { name: 'Checkpoint' });
  await expect(steps.getByRole('option')).toHaveText(['model.ckpt-8', 'model.ckpt-90', 'model.ckpt-100 (current)']);
  await selectTensor(page, 'global_step');
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText('100');
  await steps.selectOption('model.ckpt-8');
  await expect(page).toHaveTitle(/^model.ckpt-8 /);
  await selectTensor(page, 'global_step');
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText('8');
});

for (const [name, late] of [
  ['lamp-2021-schema', 'model.data'],
  ['tf-v1-sharded', 'model.ckpt-00001-of-00003'],
]) {
  test(`${late} is named when missing, and completes the checkpoint when dropped`, async ({ page }) => {
    const paths = casePaths(name);
    await open(
      page,
      paths.filter((path) => !path.endsWith(late)),
    );
    await expect(page.getByRole('alert').first()).toContainText(late);
    await showTab(page, 'Files');
    await expect(section(page, late)).toContainText('missing');
    await dropFiles(
      page,
      paths.filter((path) => path.endsWith(late)),
    );
    await expectWhole(page, name);
  });
}

test('a blob that comes before its descriptor is kept for it', async ({ page }) => {
  const [descriptor, blob] = casePaths('lamp-2021-schema');
  await dropFiles(page, [blob]);
  await expect(page.getByRole('alert')).toContainText('model.data');
  await dropFiles(page, [descriptor]);
  await expectWhole(page, 'lamp-2021-schema');
});

test('an unknown file is named, with the formats that are read', async ({ page }) => {
  await dropFiles(page, writeFiles({ 'notes.bin': 'These are no weights.' }));
  await waitForState(page, 'failed');
  for (const words of ['notes.bin', 'lamp', 'TensorFlow V1', 'RecordIO'])
    await expect(page.getByRole('alert')).toContainText(words);
  expect(await exportReport(page)).toMatchObject({ checkpoints: [], problems: [{ code: 'not-a-checkpoint' }] });
});

test('a cancelled opening goes back to what was open, as it was left', async ({ page }) => {
  await open(page, 'tf-v1-training-folder');
  await selectTensor(page, 'global_step');
  // The next session never starts, so its opening lasts.
  await page.route('**/engine.worker*', () => {});
  await dropFiles(page, casePaths('lamp-2021-schema'));
  await waitForState(page, 'opening');
  await button(page.getByTestId('status'), 'Cancel').click();
  await expect(page.getByTestId('status')).toHaveText('Scanned');
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText('100');
  await page.getByRole('combobox', { name: 'Checkpoint' }).selectOption('model.ckpt-8');
  await expect(page).toHaveTitle(/^model.ckpt-8 /);
});

test('a crowded folder opens on its model, says what it did not read, and still finds a descriptor @slow', async ({
  page,
}) => {
  const bulk = ['json', 'log', 'yaml'].flatMap((kind) => indices(300).map((n) => [`run/${n}.${kind}`, '{"loss": 1}']));
  const { list, 'list.data': blob } = lampList({ w: [1] });
  const model = readFileSync(casePaths('safetensors-step-100')[0]);
  const [first] = writeFiles({
    ...Object.fromEntries(bulk),
    'run/x': model,
    'run/7.json': list,
    'run/list.data': blob,
  });
  await open(page, [dirname(first)]);
  await expect(page.getByRole('combobox', { name: 'Checkpoint' }).getByRole('option')).toHaveText([/^x /, /^7.json /]);
  await showTab(page, 'Files');
  await expect(section(page, 'Other files')).toContainText('600 files named as text or media were not read');
});

test('the empty page names the formats, also after a refusal and after closing', async ({ page }) => {
  const expectNames = () =>
    expect(page.getByRole('list', { name: 'Formats' })).toContainText(/lamp TensorList.*RecordIO.*TensorFlow V1/);
  await expectNames();
  await dropFiles(page, casePaths('safetensors-html-page'));
  await waitForState(page, 'failed');
  await expectNames();
  await dropFiles(page, casePaths('recordio-text'));
  await waitForState(page, 'ready');
  await page.getByRole('button', { name: 'Tensorglass' }).click();
  await expectNames();
});

test('a long series of logs is skipped until it is asked for, or nothing else opens @slow', async ({ page }) => {
  const { list, 'list.data': blob } = lampList({ w: [1] });
  const logs = Object.fromEntries(indices(1100).map((n) => [`run/${n}.json`, n === 7 ? list : '{}']));
  const folder = dirname(writeFiles({ ...logs, 'run/list.data': blob })[0]);
  await open(page, [folder]);
  await expect(page).toHaveTitle(/^7.json /);
  writeFiles({ 'run/x': readFileSync(casePaths('safetensors-step-100')[0]) });
  await open(page, [folder]);
  await showTab(page, 'Files');
  await expect(page.getByText('1,100 numbered text files were skipped')).toBeVisible();
  await button(page, 'Include them').click();
  await expect(page.getByRole('combobox', { name: 'Checkpoint' }).getByRole('option')).toHaveCount(2);
});

test('a drop is taken even if it lands on an element that the pointer has only just reached', async ({ page }) => {
  const data = { items: [], files: casePaths('safetensors-step-100'), dragOperationsMask: 1 };
  const session = await page.context().newCDPSession(page);
  for (const [type, y] of [
    ['dragEnter', 400],
    ['dragOver', 400],
    ['drop', 20],
  ] as const)
    await session.send('Input.dispatchDragEvent', { type, x: 700, y, data });
  await waitForState(page, 'ready', 10_000);
});
