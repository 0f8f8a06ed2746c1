// The launcher's own session. The journeys that every session shares also run in the project "launcher".
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Page } from '@playwright/test';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { reportOfCommand, tensorglass } from '../support/command';
import { openDialog, runDialog } from '../support/convert';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { launch, tunnelTo } from '../support/launcher';
import { expect, exportReport, waitForState } from '../support/page';
import { randomModel, test } from '../support/remote-page';
import { button, inspector, selectTensor, showTab } from '../support/views';

test.skip(process.platform !== 'linux', 'The bytes that a process reads are counted in /proc.');

const GIB = 2 ** 30;
const large = (gib: number) =>
  sparseLamp(Object.fromEntries(indices(16 * gib).map((at) => [`t${at}`, { dims: [2 ** 24], last: [at] }])))[0];
const bytesRead = (pid: number) => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))![1]);
const writeStep = (step: number, files = lampList({ w: [step], x: [1, 2] })) =>
  dirname(
    writeFiles(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`run/${step}/${name}`, bytes])))[0],
  );
const steps = (page: Page) => page.getByLabel('Checkpoint', { exact: true });

test('a large file is scanned unasked where it lies, once for all tabs and reloads @slow', async ({
  page,
  context,
}) => {
  const { address, pid } = await launch(page, large(1));
  const tunnel = await tunnelTo(address);
  await page.goto(tunnel.address);
  await page.getByTestId('start-scan').click();
  await waitForState(page, 'ready');
  expect(tunnel.bytes.down).toBeLessThan(5e6);
  const once = bytesRead(pid);
  expect(once).toBeGreaterThan(GIB);

  await page.reload();
  await waitForState(page, 'ready');
  const second = await context.newPage();
  await second.goto(address);
  await waitForState(second, 'ready');
  await showTab(second, 'Health');
  await expect(second.getByText(/Read all/)).toBeVisible();
  // Each inspector draws a histogram and a heat map of its tensor.
  expect(bytesRead(pid) - once).toBeLessThan(GIB / 2);
});

test('a broken tunnel is mended without losing the place, and a closed tab stops its scan @slow', async ({ page }) => {
  const { address, pid } = await launch(page, large(200));
  const tunnel = await tunnelTo(address);
  await page.goto(tunnel.address);
  await selectTensor(page, 't3');
  const isIdle = async () => {
    const before = bytesRead(pid);
    await new Promise((resume) => setTimeout(resume, 300));
    return bytesRead(pid) - before < 1e6;
  };
  tunnel.cut();
  await expect(page.getByTestId('status')).toContainText('Reconnecting');
  await expect.poll(isIdle).toBe(true);
  tunnel.broken = false;
  await expect(page.getByTestId('status')).not.toContainText('Reconnecting');
  await expect.poll(isIdle).toBe(false);
  await expect(inspector(page).getByRole('heading').first()).toHaveText('t3');
  await page.close();
  await expect.poll(isIdle).toBe(true);
});

test('new steps appear without a reload, and a step that is completed is opened anew', async ({ page }) => {
  const first = writeStep(5);
  await page.goto((await launch(page, dirname(first))).address);
  await selectTensor(page, 'x');
  writeStep(1);
  const { list, ...blob } = lampList({ w: [7] });
  writeStep(7, { list });
  await expect(steps(page).getByRole('option')).toHaveCount(3);
  await expect(page).toHaveTitle(/^5\/list /);
  await expect(inspector(page).getByRole('heading').first()).toHaveText('x');

  await steps(page).selectOption({ index: 2 });
  await expect(page.getByRole('alert').first()).toContainText('list.data is missing');
  rmSync(first, { recursive: true });
  writeStep(7, blob);
  await expect(page.getByRole('status').first()).toHaveText('Scanned');
  expect((await exportReport(page)).checkpoints[0].tensors[0].stats.max).toBe(7);
});

test('History follows a step that is overwritten, half written or deleted, on screen or not', async ({ page }) => {
  const healthy = (step: number) => lampList({ w: [1 + step / 8], x: [1, 2 + step / 8] });
  const run = dirname([0, 1, 2, 3].map((step) => writeStep(step, healthy(step)))[0]);
  await page.goto((await launch(page, run)).address);
  await selectTensor(page, 'x');
  await showTab(page, 'History');
  const history = page.getByTestId('history');
  const headline = history.getByRole('heading');
  const verdict = page.locator('.header [role=status][title]');
  const expectHealthy = async (count: number) => {
    await expect(steps(page).getByRole('option')).toHaveCount(count);
    await expect(history).toContainText(`${count} steps`);
    await expect(history).toHaveAttribute('data-state', 'done');
    await expect(headline).toHaveClass(/good/);
    await expect(verdict).toHaveClass(/good/);
    await expect(page.getByRole('alert')).toHaveCount(0);
  };
  await expectHealthy(4);

  for (const [step, left] of [
    [2, 3],
    [3, 2],
  ]) {
    // Step 3 is the one on screen.
    await expect(page).toHaveTitle(/^3\/list /);
    writeStep(step, lampList({ w: [NaN], x: [NaN, NaN] }));
    await expect(headline).toContainText(new RegExp(`NaN.*step ${step}|step ${step}.*NaN`, 'i'));
    await expect(verdict).toHaveClass(/bad/);

    const whole = healthy(step);
    writeStep(step, { ...whole, 'list.data': whole['list.data'].subarray(0, 6) });
    await expect(history).toContainText('Damaged or missing');
    await expect(page.getByRole('alert')).toHaveCount(step === 3 ? 1 : 0);
    writeStep(step, whole);
    await expectHealthy(left + 1);

    rmSync(join(run, String(step)), { recursive: true });
    await expectHealthy(left);
  }
  await expect(page.getByTestId('notice')).toContainText('There is no checkpoint named 3/list here any more.');
  await showTab(page, 'Tensors');
  await expect(inspector(page).getByRole('heading').first()).toHaveText('x');
});

test('a job is followed from an empty folder, through a reload and a comparison, to a restart', async ({ page }) => {
  const run = dirname(writeStep(1));
  rmSync(run, { recursive: true });
  mkdirSync(run);
  const { address, pid } = await launch(page, run);
  await page.goto(address);
  await expect(page.getByTestId('waiting')).toContainText('Waiting for the first checkpoint');
  await expect(page.getByRole('alert')).toHaveCount(0);
  writeStep(1);
  writeStep(2);
  await showTab(page, 'History');
  await page.getByLabel('Filter the history').fill('w');
  await page.getByLabel('Colour by').selectOption('change');
  await expect(page).toHaveURL(/tab=history/);
  await page.reload();
  await expect(page.getByLabel('Filter the history')).toHaveValue('w');
  await expect(page.getByLabel('Colour by')).toHaveValue('change');

  await page.getByTestId('compare-files').setInputFiles(madeCase('safetensors-diverged').dropped);
  await expect(page.getByTestId('notice')).toContainText('New steps do not appear');
  writeStep(3);
  await button(page, 'Follow again').click();
  await expect(steps(page).getByRole('option')).toHaveCount(3);
  await waitForState(page, 'ready');

  process.kill(pid);
  await expect(page.getByTestId('status')).toContainText('Reconnecting');
  await launch(page, run, '--port', new URL(address).port);
  await expect(page.getByTestId('notice')).toContainText('The launcher was restarted');
  await expect(page.getByTestId('status')).not.toContainText('Reconnecting');
});

test('a conversion is saved in the folder of --out, never over a file, and is verified', async ({ page }) => {
  const { dropped, expected } = madeCase('tf-v1-sharded');
  const out = test.info().outputPath('out');
  await page.goto((await launch(page, ...dropped, '--out', out)).address);
  await waitForState(page, 'ready');
  const dialog = await openDialog(page, 'tf-v1');
  await dialog.getByRole('button', { name: 'Save in out' }).click();
  await button(dialog, 'Verify').click();
  await expect(dialog).toContainText('Verified');
  const { report } = await reportOfCommand(['check', '--hash', out]);
  expect(
    mismatches(report, { ...expected, tensors: expected.tensors.map((one) => ({ ...one, slices: undefined })) }),
  ).toEqual([]);
  await dialog.getByRole('button', { name: 'Save in out' }).click();
  await expect(dialog).toContainText('no file is ever written over');
  expect(readdirSync(out)).toEqual(['model-converted.ckpt']);
});

test('a large conversion streams to the browser, and without --out nothing else is offered @slow', async ({ page }) => {
  const { bytes, digests } = randomModel({ a: 40e6, b: 40e6 });
  await page.goto((await launch(page, ...writeFiles({ 'model.safetensors': bytes }))).address);
  await waitForState(page, 'ready');
  const dialog = await openDialog(page, 'numpy');
  await expect(dialog.getByRole('button', { name: 'Save in' })).toHaveCount(0);
  const { report } = await reportOfCommand([
    'check',
    '--hash',
    ...(await runDialog(page, test.info().outputPath('got'))),
  ]);
  expect(Object.fromEntries(report.checkpoints[0].tensors.map(({ name, sha256 }) => [name, sha256]))).toEqual(digests);
});

test("a dropped file is compared with the launcher's, and never leaves the tab", async ({ page }) => {
  const tunnel = await tunnelTo((await launch(page, ...madeCase('safetensors-step-100').dropped)).address);
  await page.goto(tunnel.address);
  await waitForState(page, 'ready');
  const before = tunnel.bytes.up;
  await page.getByTestId('compare-files').setInputFiles(madeCase('safetensors-diverged').dropped);
  await expect(page.locator('.compare-head .verdict')).toContainText('B has NaN in 1 tensor');
  expect(tunnel.bytes.up - before).toBeLessThan(50_000);
  await expect(page).toHaveURL(/url=files\//);
});

test('behind a proxy with no WebSockets the page fetches the files, and says so @slow', async ({ page }) => {
  const { dropped, expected } = madeCase('lamp-all-dtypes');
  const tunnel = await tunnelTo((await launch(page, ...dropped)).address);
  tunnel.plainOnly = true;
  await page.goto(tunnel.address);
  await waitForState(page, 'ready');
  await expect(page.getByTestId('status')).toContainText('Fetching');
  expect(mismatches(await exportReport(page), expected)).toEqual([]);
});

test('with saved scans it opens from the indexes', async ({ page }) => {
  const [path, scans] = [large(2), join(test.info().outputPath(), 'scans')];
  expect((await tensorglass(['scan', path, '--scans', scans])).status).toBe(0);
  const { address, pid, said } = await launch(page, path, '--scans', scans);
  await page.goto(`${address}&tab=health`);
  await expect(page.getByText(/Read all/)).toBeVisible();
  expect(bytesRead(pid)).toBeLessThan(GIB / 4);
  expect(said()).toBe('');
});
