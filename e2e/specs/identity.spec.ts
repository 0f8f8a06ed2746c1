// Files of one name from different steps, files that come one at a time, and files that change.
import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Page } from '@playwright/test';
import { lampList, safetensorsFile } from '../../src/testing/built-files';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { filesAt } from '../../src/testing/sessions';
import { writeFiles } from '../support/disk-files';
import { chooseFiles, dropFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button, column, open } from '../support/views';

const COMPARE_ZONE = 0.9;
const status = (page: Page) => page.getByTestId('status');
const steps = (page: Page) => page.getByRole('combobox', { name: 'Checkpoint' });
const expectValue = async (page: Page, value: number) =>
  expect(await column(page, 'Tensors', 'max')).toHaveText([String(value)]);

/** A lamp checkpoint whose one value is its step. */
function writeStep(folder: string, step: number) {
  const files = lampList({ w: [step] });
  const [list, blob] = writeFiles({ [`${folder}/list`]: files.list, [`${folder}/list.data`]: files['list.data'] });
  return { list, blob, folder: dirname(list) };
}

async function openRunThatLacksABlob(page: Page) {
  const [early, late] = [500, 1500].map((step) => writeStep(`run/step-${step}`, step));
  rmSync(late.blob);
  await open(page, [dirname(late.folder)]);
  await expect(status(page)).toHaveText('Scanned, with 1 error');
  return early;
}

test('a whole step opens as itself, and does not fill the gap in another', async ({ page }) => {
  await dropFiles(page, [(await openRunThatLacksABlob(page)).folder]);
  await expect(status(page)).toHaveText('Scanned');
  await expect(steps(page)).toBeHidden();
  await expectValue(page, 500);
});

test("another step's file is added only at the user's word", async ({ page }) => {
  const { blob } = await openRunThatLacksABlob(page);
  const question = page.getByRole('dialog', { name: 'Is this part of step-1500/list?' });
  await dropFiles(page, [blob]);
  await button(question, 'Cancel').click();
  await expect(status(page)).toHaveText('Scanned, with 1 error');
  await dropFiles(page, [blob]);
  await expect(question).toBeVisible();
  await button(question, 'Add it').click();
  await expect(status(page)).toHaveText('Scanned, with 1 warning');
  await expect(steps(page).getByRole('option', { selected: true })).toHaveText('step-1500/list');
  await expect(page.getByTestId('notice')).toContainText('Added list.data');
});

for (const name of ['safetensors-sharded', 'tf-v2-sharded', 'lamp-loop-state', 'recordio-images-jpeg']) {
  test(`${name} ends whole when its files come one at a time, with one repeated @slow`, async ({ page }) => {
    const { folder, expected } = madeCase(name);
    const paths = filesAt(folder)
      .map(({ content }) => content as string)
      .filter((path) => !/(expected|config)\.json$/.test(path));
    for (const [index, path] of paths.entries()) {
      await chooseFiles(page, index === 2 ? [paths[0], path] : [path]);
      await expect(status(page)).toHaveAttribute('data-state', /ready|failed/);
    }
    await expect(status(page)).toHaveText('Scanned');
    const report = await exportReport(page);
    expect(mismatches(report, expected)).toEqual([]);
    expect(report.checkpoints[0].files).toHaveLength(paths.length);
  });
}

test('a lone file and then its run opens the run', async ({ page }) => {
  const [early] = [1, 2].map((step) => writeStep(`run/step-${step}`, step));
  await open(page, [early.list]);
  await dropFiles(page, [dirname(early.folder)]);
  await expect(steps(page).getByRole('option')).toHaveText(['step-1/list', 'step-2/list']);
  await expect(status(page)).toHaveText('Scanned');
});

test('a missing file is taken in either zone, for A and for B, and the two keep titles of their own', async ({
  page,
}) => {
  const [a, b] = [writeStep('base', 1), writeStep('tuned', 3)];
  await open(page, [a.list]);
  await dropFiles(page, [a.blob], COMPARE_ZONE);
  await expect(status(page)).toHaveText('Scanned');
  await dropFiles(page, [b.list], COMPARE_ZONE);
  await expect(status(page)).toHaveText('Scanned, with 1 error');
  await dropFiles(page, [b.blob]);
  await expect(status(page)).toHaveText('Scanned');
  expect((await exportReport(page)).comparison.tensors).toMatchObject([{ maxAbsDiff: 2 }]);

  await open(page, [a.folder]);
  await dropFiles(page, [b.folder], COMPARE_ZONE);
  await expect(page.getByText('A base/list B tuned/list')).toBeVisible();
});

test('the missing file of a step that is compared with goes to that step', async ({ page }) => {
  const [early, late] = [1, 5].map((step) => writeStep(`run/step-${step}`, step));
  rmSync(early.blob);
  await open(page, [dirname(late.folder)]);
  await button(page, 'Compare…').click();
  await button(page, 'With step-1/list').click();
  await expect(status(page)).toHaveText('Scanned, with 1 error');
  await dropFiles(page, [writeStep('found', 1).blob]);
  await expect(status(page)).toHaveText('Scanned');
  expect((await exportReport(page)).comparison.tensors).toMatchObject([{ maxAbsDiff: 4 }]);
});

test('folders of one name are kept apart, and lone files of one name are refused', async ({ page }) => {
  const [a, b] = [writeStep('a/last', 1), writeStep('b/last', 2)];
  await open(page, [a.folder, b.folder]);
  await expect(steps(page).getByRole('option')).toHaveCount(2);
  await chooseFiles(page, [a.list, a.blob, b.blob]);
  await expect(page.getByRole('alert')).toContainText('both named list.data');
});

test('a DCP checkpoint has the title of its folder, and keeps its name', async ({ page }) => {
  await open(page, [madeCase('pytorch-dcp-uneven').folder]);
  await expect(page).toHaveTitle(/^pytorch-dcp-uneven /);
  expect((await exportReport(page)).checkpoints[0].name).toBe('.metadata');
});

test('a change after the scan takes the green away, and the other steps say where', async ({ page }) => {
  const [, middle, late] = [1, 2, 3].map((step) => writeStep(`run/step-${step}`, step));
  await open(page, [dirname(late.folder)]);
  await steps(page).selectOption('step-2/list');
  await expectValue(page, 2);
  await waitForState(page, 'ready');
  writeFileSync(middle.blob, Float32Array.of(7, 0));
  await expect(status(page)).toHaveText('Scanned, with 1 error');
  await exportReport(page);
  await expect(page.getByTestId('notice')).toContainText('The report lacks hashes');
  await steps(page).selectOption('step-1/list');
  await expectValue(page, 1);
  await expect(status(page)).toHaveText('Scanned, with 1 error elsewhere');
  await steps(page).selectOption('step-2/list');
  await button(page, 'Reopen').first().click();
  await expectValue(page, 7);
});

test('a step that does not open is an error of the run, and not of the step that does', async ({ page }) => {
  const [, late] = [1, 2].map((step) => writeStep(`run/step-${step}`, step));
  writeFileSync(late.list, '{"tensors": [{"byteOffset": 0');
  await open(page, [dirname(late.folder)]);
  await expect(status(page)).toHaveText('Scanned, with 1 error elsewhere');
  await expect(page.getByTestId('notice')).toContainText('step-2/list could not be opened');
  await steps(page).selectOption('step-2/list (does not open)');
  await expect(page.getByRole('alert').first()).toContainText('step-2/list');
  await expect(status(page)).toHaveText('Scanned, with 1 error elsewhere');
});

test('a file is not lost when the next comes before it has opened', async ({ page }) => {
  await open(page, 'recordio-text');
  const { list, blob } = writeStep('step', 4);
  await page.route('**/engine.worker*', () => {}, { times: 1 });
  await chooseFiles(page, [list]);
  await waitForState(page, 'opening');
  await chooseFiles(page, [blob]);
  await expectValue(page, 4);
});

test('a doubt stays: the shards of two steps never end green', async ({ page }) => {
  const shardsOf = (step: number, minutesAgo: number) =>
    [1, 2, 3].map((shard) => {
      const content = safetensorsFile({ [`w${shard}`]: { dtype: 'F32', shape: [1], data: Float32Array.of(step) } });
      const [path] = writeFiles({ [`${step}-${minutesAgo}/model-0000${shard}-of-00003.safetensors`]: content });
      const time = new Date(Date.now() - minutesAgo * 60_000);
      utimesSync(path, time, time);
      return path;
    });
  const [a, old, b] = [shardsOf(1, 0), shardsOf(2, 180), shardsOf(3, 1)];
  await open(page, [a[0], old[1], a[2]]);
  await expect(status(page)).toHaveText('Scanned, with 1 warning');

  await page.reload();
  const weight_map = Object.fromEntries(a.map((path, at) => [`w${at + 1}`, basename(path)]));
  await open(page, [a[0], ...writeFiles({ 'model.safetensors.index.json': JSON.stringify({ weight_map }) })]);
  await dropFiles(page, [b[0]]);
  await button(page.getByRole('dialog'), 'Cancel').click();
  await dropFiles(page, b.slice(1));
  await page.getByTestId('drop-complete').click();
  await expect(status(page)).toHaveText(/^Scanned, with \d warnings?$/);
});
