import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { bytesOfView } from '../../src/core/tensor/elements';
import { lampList } from '../../src/testing/built-files';
import { convertTo } from '../support/convert';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { hostFiles, type FileHost } from '../../src/testing/file-host';
import { casePaths, chooseFiles, expect, exportReport, waitForState } from '../support/page';
import { openUrl, randomModel, scannedDigests, test as base } from '../support/remote-page';
import { launch, tunnelTo } from '../support/launcher';
import { button, inspector, rows, selectTensor, showTab } from '../support/views';

const MODEL = randomModel({ first: 1e6, second: 2e6, third: 40e6, last: 1e6 });

const test = base.extend<{ host: FileHost; launch: (...paths: string[]) => Promise<string> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  host: async ({}, runTest) => {
    writeFiles({ 'model.safetensors': MODEL.bytes });
    const host = await hostFiles(test.info().outputPath());
    await runTest(host);
    host.close();
  },
  launch: ({ page }, runTest) => runTest(async (...paths) => (await launch(page, ...paths)).address),
});

test('200 GB are listed from a few requests, and nothing is scanned unasked', async ({ page, host }) => {
  sparseLamp({ huge: { dims: [50_000, 1_000_000] }, tail: { dims: [100_000], last: [7] } });
  await openUrl(page, `${host.url}sparse`);
  await expect(page.getByTestId('start-scan')).toHaveText('Scan (downloads 200 GB)');
  await selectTensor(page, 'huge');
  await expect(inspector(page)).toContainText('Scanning this tensor downloads 200 GB');
  await selectTensor(page, 'tail');
  await button(inspector(page), 'Download').click();
  await expect(inspector(page).getByRole('region', { name: 'Histogram' })).toBeVisible();
  await waitForState(page, 'scanning');
  expect(host.asked()).toBeLessThan(10e6);
});

test('a scan, the report and a conversion give the stored bytes, and say that they download @slow', async ({
  page,
  host,
}) => {
  await openUrl(page, `${host.url}model.safetensors`);
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
  await expect(page.getByTestId('export-report')).toContainText('downloads 44');
  const [saved] = await convertTo(page, 'safetensors', test.info().outputPath('out'), (dialog) =>
    expect(dialog).toContainText('Converting downloads'),
  );
  expect(readFileSync(saved).includes(MODEL.bytes.subarray(-1e6))).toBe(true);
});

test('a transposed tensor is downloaded no more than the page says, and its spill is removed @slow', async ({
  page,
  host,
}) => {
  const [height, width] = [3000, 5000];
  const header = `{'descr': '<u4', 'fortran_order': True, 'shape': (${height}, ${width}), }`.padEnd(117) + '\n';
  const stored = new Uint32Array(height * width).map((_, at) => (at % height) * width + Math.floor(at / height));
  writeFiles({
    'w.npy': Buffer.concat([Buffer.from(`\x93NUMPY\x01\0\x76\0${header}`, 'latin1'), bytesOfView(stored)]),
  });
  await openUrl(page, `${host.url}w.npy`);
  await showTab(page, 'Files');
  await page.getByTestId('start-scan').click();
  await waitForState(page, 'ready');
  await expect(page.getByTestId('export-report')).toContainText('downloads 60');
  host.requests.length = 0;
  const [{ sha256 }] = (await exportReport(page)).checkpoints[0].tensors;
  expect(sha256).toBe(
    createHash('sha256')
      .update(stored.map((_, at) => at))
      .digest('hex'),
  );
  expect(host.asked()).toBeLessThan(1.1 * stored.byteLength);
  const spills = async () => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('tensorglass-spills');
    return Array.fromAsync(folder.keys());
  };
  expect(await page.evaluate(spills)).toEqual([]);
});

test('a shared address asks first, then shows the same view', async ({ page, host }) => {
  await openUrl(page, `${host.url}model.safetensors`);
  await selectTensor(page, 'second');
  await showTab(page, 'Files');
  await expect(page).toHaveURL(/\?url=http:.*model\.safetensors&tensor=second&tab=files$/);
  const link = `${page.url()}&other=1`;
  await page.goto('about:blank');
  host.requests.length = 0;
  await page.goto(link);
  await expect(page.getByRole('region', { name: 'Open a link' })).toContainText(new URL(host.url).host);
  expect(host.requests).toEqual([]);
  await page.getByTestId('open-link').click();
  await expect(page.getByRole('tab', { name: 'Files' })).toHaveAttribute('aria-selected', 'true');
  await showTab(page, 'Tensors');
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText('second');
  await chooseFiles(page, casePaths('numpy-header-v2'));
  await expect(page).toHaveURL(/\/\?other=1$/);
});

test('a server with no CORS is explained, and one that hides Content-Range still works @slow', async ({
  page,
  host,
}) => {
  host.meddle = (_, response) => response.removeHeader('access-control-allow-origin');
  await openUrl(page, `${host.url}model.safetensors`);
  await waitForState(page, 'failed');
  await expect(page.getByRole('alert')).toContainText('Access-Control-Allow-Origin');
  host.meddle = (_, response) => response.removeHeader('access-control-expose-headers');
  await button(page, 'Open URL').click();
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
});

test('a file that changed on the server is reported, and can be reopened', async ({ page, host }) => {
  await openUrl(page, `${host.url}model.safetensors`);
  await expect(rows(page, 'Tensors')).toHaveCount(4);
  utimesSync(test.info().outputPath('model.safetensors'), 1, 1);
  await page.getByTestId('start-scan').click();
  await waitForState(page, 'ready');
  await expect(page.getByRole('alert').first()).toContainText('was changed or removed on the server');
  await button(page, 'Reopen').first().click();
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
});

test('an address that is not http is refused', async ({ page }) => {
  await page.goto('./?url=s3://bucket/model');
  await expect(page.getByRole('alert')).toContainText('not an http or https address');
});

test('the launcher opens a checkpoint from one of its files, through a forwarded port', async ({ page, launch }) => {
  const { folder, expected } = madeCase('tf-v2-sharded');
  await page.goto((await tunnelTo(await launch(join(folder, 'model.ckpt.data-00001-of-00003')))).address);
  await waitForState(page, 'ready');
  expect(mismatches(await exportReport(page), expected)).toEqual([]);
  expect(await page.evaluate(() => caches.keys()), 'offline copies of a one-off address').toEqual([]);
});

test("the launcher's address keeps the chosen step over a reload @slow", async ({ page, launch }) => {
  await page.goto(await launch(madeCase('tf-v1-training-folder').folder));
  await waitForState(page, 'ready');
  await page.getByLabel('Checkpoint', { exact: true }).selectOption({ label: 'model.ckpt-8' });
  await expect(page).toHaveURL(/checkpoint=model\.ckpt-8/);
  await page.reload();
  await expect(page).toHaveTitle(/^model\.ckpt-8 /);
  await waitForState(page, 'ready');
  await expect(page).toHaveURL(/checkpoint=model\.ckpt-8/);
});

test("one of the launcher's files opens by its own address, and is then fetched only when asked @slow", async ({
  page,
  launch,
}) => {
  await page.goto(`${await launch(sparseLamp({ huge: { dims: [5_000, 1_000_000] } })[0])}sparse`);
  await expect(page.getByTestId('start-scan')).toContainText('downloads 20');
});

test('two addresses that end alike are two checkpoints, each read from its own file @slow', async ({ page, host }) => {
  const tuned = randomModel({ first: 1e6, second: 2e6, third: 40e6, last: 1e6 });
  const paths = ['base', 'tuned'].map((name) => `${name}/resolve/main/model.safetensors`);
  writeFiles({ [paths[0]]: MODEL.bytes, [paths[1]]: tuned.bytes });
  await openUrl(page, paths.map((path) => host.url + path).join(' '));
  const choices = page.getByLabel('Checkpoint', { exact: true });
  await expect(choices.getByRole('option')).toHaveText(paths);
  expect(await scannedDigests(page)).toEqual(tuned.digests);
  await choices.selectOption(paths[0]);
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
});

test("a launcher's link keeps its step as the folder grows, and says when what it names is gone @slow", async ({
  page,
  launch,
}) => {
  const writeStep = (step: number) =>
    writeFiles(
      Object.fromEntries(
        Object.entries(lampList({ w: [step] })).map(([name, bytes]) => [`run/${step}/${name}`, bytes]),
      ),
    );
  const first = dirname(writeStep(1)[0]);
  await page.goto(await launch(dirname(first)));
  await expect(page).toHaveURL(/checkpoint=1\/list/);
  const link = page.url();
  writeStep(2);
  await page.goto(`${link}&tensor=gone`);
  await expect(page).toHaveTitle(/^1\/list /);
  await expect(page.getByTestId('notice')).toContainText('the tensor "gone"');
  rmSync(first, { recursive: true });
  await page.goto(link);
  await expect(page.getByTestId('notice')).toHaveText(
    'There is no checkpoint named 1/list here any more. This is 2/list.',
  );
});

test('leave to download holds neither for the next comparison nor for the next checkpoint @slow', async ({
  page,
  host,
}) => {
  const names = ['a', 'b', 'c'].map((name) => `${name}.safetensors`);
  writeFiles(Object.fromEntries(names.map((name) => [name, randomModel({ w: 1e6 }).bytes])));
  await openUrl(page, names.map((name) => host.url + name).join(' '));
  for (const name of names.slice(0, 2)) {
    await button(page, 'Compare…').click();
    await button(page, `With ${name}`).click();
    await expect(page.getByText(`B ${name}`)).toBeVisible();
    await expect(page.getByTestId('start-scan')).toContainText('downloads');
    expect(host.requests.filter(({ url }) => url.endsWith(name)).length).toBeLessThan(4);
    await page.getByTestId('start-scan').click();
    await waitForState(page, 'ready');
  }
  await page.reload();
  await page.getByTestId('open-link').click();
  for (const name of names.slice(0, 2)) {
    await page.getByLabel('Checkpoint', { exact: true }).selectOption(name);
    await button(inspector(page), 'Download').first().click();
  }
});

for (const [what, fail] of Object.entries<(response: ServerResponse) => unknown>({
  '403': (response) => response.writeHead(403).end(),
  connection: (response) => response.destroy(),
})) {
  test(`a shard or an index that cannot be fetched is not called missing: ${what}`, async ({ page, host }) => {
    for (const [name, opened, failing] of [
      ['tf-v1-sharded', 'model.ckpt-00000-of-00003', 'model.ckpt-00001-of-00003'],
      ['lamp-2021-schema', 'model', 'model.data'],
      ['recordio-images-jpeg', 'train.rec', 'train.idx'],
    ]) {
      cpSync(madeCase(name).folder, test.info().outputPath(name), { recursive: true });
      host.meddle = (request, response) => request.url!.endsWith(failing) && Boolean(fail(response));
      await openUrl(page, `${host.url}${name}/${opened}`);
      await showTab(page, 'Health');
      const problems = page.getByRole('list', { name: 'Problems' });
      await expect(problems.getByRole('listitem').first()).toHaveText(
        new RegExp(`^${failing} could not be fetched .*${what}`),
      );
      await expect(problems).not.toContainText('is missing');
      host.meddle = undefined;
      await button(problems, 'Reopen').click();
      await expect(problems).toBeHidden();
    }
  });
}

test('an outage stops the scan, which is taken up again with nothing called damaged @slow', async ({ page, host }) => {
  await openUrl(page, `${host.url}model.safetensors`);
  await expect(rows(page, 'Tensors')).toHaveCount(4);
  host.meddle = (_, response) => Boolean(response.writeHead(503).end());
  await page.getByTestId('start-scan').click();
  await expect(page.getByRole('alert').first()).toContainText('keeps answering 503', { timeout: 20_000 });
  await expect(page.getByTestId('status')).toContainText('Scan stopped');
  await expect(page.getByText('partial')).toBeHidden();
  host.meddle = undefined;
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
});

test('converting an unscanned file fetches what the dialog says @slow', async ({ page, host }) => {
  await openUrl(page, `${host.url}model.safetensors`);
  await convertTo(page, 'safetensors', test.info().outputPath('out'), (dialog) =>
    expect(dialog).toContainText('Converting downloads about 88.0 MB'),
  );
  expect(host.asked()).toBeGreaterThan(80e6);
  expect(host.asked()).toBeLessThan(89e6);
});
