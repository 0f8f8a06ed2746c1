// Things that go wrong while the page is running.
import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { openDialog } from '../support/convert';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { casePaths, chooseFiles, dropFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button, grid, inspector, open, selectTensor } from '../support/views';

const HUGE = { a: { dims: [2 ** 32], last: [1] }, b: { dims: [2 ** 32], last: [2] } };
const sessions = (page: Page) => page.workers().filter((worker) => worker.url().includes('engine.worker'));
const crash = (page: Page) =>
  sessions(page)[0].evaluate(() => void setTimeout(() => reportError(new Error('out of luck'))));

test('a file that is rewritten shows no value until it is reopened', async ({ page }) => {
  const paths = writeFiles(lampList({ a: [1, 2], b: [3, 4] }));
  await open(page, paths);
  await expect(grid(page, 'Values')).toContainText('2');
  writeFileSync(paths[1], Float32Array.of(5, 6, 7, 8.5));
  await selectTensor(page, 'b');
  await expect(inspector(page).getByRole('alert').first()).toContainText('list.data was changed');
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText(['missing', 'missing']);

  const stale = (await exportReport(page)).checkpoints[0];
  expect(stale.problems).toMatchObject([{ code: 'file-changed' }]);
  expect(stale.tensors.filter(({ sha256 }) => sha256)).toEqual([]);

  await button(inspector(page), 'Reopen').first().click();
  await waitForState(page, 'ready');
  await selectTensor(page, 'b');
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText(['7', '8.5']);
});

for (const [what, harm] of Object.entries({ cut: (path: string) => truncateSync(path, 1000), deleted: rmSync })) {
  test(`a file that is ${what} during the scan is reported, and gives no more figures`, async ({ page }) => {
    const paths = sparseLamp(Object.fromEntries(indices(1000).map((name) => [name, { dims: [2 ** 22], last: [1] }])));
    await dropFiles(page, paths);
    await waitForState(page, 'scanning');
    harm(paths[1]);
    await waitForState(page, 'ready');
    await expect(page.getByRole('alert').first()).toContainText('was changed, moved or deleted');
    await expect(button(page, 'Reopen').first()).toBeVisible();
    expect((await exportReport(page)).checkpoints[0].tensors.at(-1)).toEqual({
      name: '999',
      dtype: 'float32',
      shape: [2 ** 22],
    });
  });
}

test('a crashed worker is replaced, but not for ever', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  const before = await exportReport(page);
  await crash(page);
  await expect(page.getByRole('alert')).toContainText('A new one has opened the files again');
  await waitForState(page, 'ready');
  expect(await exportReport(page)).toEqual(before);

  await expect.poll(() => sessions(page).length).toBe(1);
  await crash(page);
  await waitForState(page, 'failed');
  await open(page, 'lamp-all-dtypes');
  expect((await exportReport(page)).checkpoints[0].format).toBe('lamp');
});

test('a drop in the middle of a scan or a comparison leaves nothing of it', async ({ page }) => {
  const huge = sparseLamp(HUGE);
  await dropFiles(page, huge);
  await waitForState(page, 'scanning');
  await open(page, 'tf-v1-gap');
  await page.getByTestId('compare-files').setInputFiles(huge);
  await expect(page.getByRole('tab', { name: 'Compare' })).toBeVisible();
  await open(page, 'lamp-no-extension');

  const { checkpoints, comparison } = await exportReport(page);
  expect([checkpoints.map(({ name }) => name), comparison]).toEqual([['checkpoint'], undefined]);
  await expect(page.getByRole('tab', { name: 'Compare' })).toBeHidden();
  await expect.poll(() => page.workers().length).toBe(1);
});

test('a cancelled comparison gives no verdict, and can be put away', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await page.getByTestId('compare-files').setInputFiles(sparseLamp(HUGE));
  await expect(page.getByRole('tab', { name: 'Compare' })).toBeVisible();
  await button(page.getByTestId('status'), 'Cancel').click();
  await expect(page.getByTestId('status')).toContainText('Scan stopped');
  await expect(page.getByRole('heading', { name: /compared so far/ })).toBeVisible();
  await expect(page.getByTestId('export-report')).toBeDisabled();
  await button(page, 'Stop comparing').click();
  await waitForState(page, 'ready');
});

test('a drop does not interrupt a conversion', async ({ page }) => {
  await dropFiles(page, sparseLamp(HUGE));
  const dialog = await openDialog(page, 'safetensors');
  await page.getByTestId('convert-start').click();
  await expect(page.getByTestId('convert-status')).toHaveAttribute('data-state', 'running');
  await dropFiles(page, casePaths('tf-v1-gap'));
  await button(dialog, 'Cancel').click();
  await expect(page.getByTestId('convert-status')).toContainText('Cancelled');
});

test('fifty opens leave no more workers, nodes or listeners than ten @slow', async ({ page }) => {
  test.slow();
  const devtools = await page.context().newCDPSession(page);
  const held = async () => {
    await expect(grid(page, 'Values').getByRole('gridcell').first()).not.toBeEmpty();
    await devtools.send('HeapProfiler.collectGarbage');
    const { nodes, jsEventListeners } = await devtools.send('Memory.getDOMCounters');
    return { workers: page.workers().length, things: nodes + jsEventListeners };
  };
  const openAgain = async (times: number) => {
    for (let done = 0; done < times; done++) {
      await chooseFiles(page, casePaths('lamp-no-extension'));
      await waitForState(page, 'ready');
    }
  };
  await openAgain(10);
  const early = await held();
  await openAgain(40);
  // One open's worth may wait for the next collection. Forty would be a leak.
  await expect.poll(async () => (await held()).things).toBeLessThan(2 * early.things);
  expect((await held()).workers).toBe(1);
});
