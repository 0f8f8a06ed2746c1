import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { convertTo } from '../support/convert';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { hostFiles, type FileHost } from '../../src/testing/file-host';
import { casePaths, chooseFiles, expect, exportReport, waitForState } from '../support/page';
import { openUrl, randomModel, scannedDigests, test as base } from '../support/remote-page';
import { button, inspector, rows, selectTensor, showTab } from '../support/views';

const LAUNCHER = join(process.env.TENSORGLASS_DIST ?? 'dist', '../launcher/tensorglass.js');
const MODEL = randomModel({ first: 1e6, second: 2e6, third: 40e6, last: 1e6 });

const test = base.extend<{ host: FileHost; launch: (...paths: string[]) => Promise<string> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  host: async ({}, runTest) => {
    writeFiles({ 'model.safetensors': MODEL.bytes });
    const host = await hostFiles(test.info().outputPath());
    await runTest(host);
    host.close();
  },
  // oxlint-disable-next-line no-empty-pattern -- As above.
  launch: async ({}, runTest) => {
    const stopping = new AbortController();
    await runTest(async (...paths) => {
      const child = spawn(process.execPath, [LAUNCHER, '--no-open', ...paths], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      stopping.signal.addEventListener('abort', () => child.kill());
      return /http:\S+/.exec(String(await once(child.stdout, 'data')))![0];
    });
    stopping.abort();
  },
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

test('a scan, the report and a conversion give the stored bytes, and say that they download', async ({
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

test('a server with no CORS is explained, and one that hides Content-Range still works', async ({ page, host }) => {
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
  const address = new URL(await launch(join(folder, 'model.ckpt.data-00001-of-00003')));
  const port = Number(address.port);
  // What `ssh -L` does: the same bytes, under another port.
  const tunnel = createServer((near) => {
    const far = connect(port, '127.0.0.1').on('error', () => near.destroy());
    near.on('error', () => far.destroy());
    near.pipe(far).pipe(near);
  }).unref();
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  address.port = String((tunnel.address() as AddressInfo).port);
  await page.goto(address.href);
  await waitForState(page, 'ready');
  expect(mismatches(await exportReport(page), expected)).toEqual([]);
  expect(await page.evaluate(() => caches.keys()), 'offline copies of a one-off address').toEqual([]);
  tunnel.close();
});

test("the launcher's address keeps the chosen step over a reload", async ({ page, launch }) => {
  await page.goto(await launch(madeCase('tf-v1-training-folder').folder));
  await waitForState(page, 'ready');
  await page.getByLabel('Checkpoint', { exact: true }).selectOption({ label: 'model.ckpt-8' });
  await expect(page).toHaveURL(/checkpoint=model\.ckpt-8/);
  await page.reload();
  await expect(page).toHaveTitle(/^model\.ckpt-8 /);
  await waitForState(page, 'ready');
  await expect(page).toHaveURL(/checkpoint=model\.ckpt-8/);
});

test('the launcher waits to be asked before it scans a large file', async ({ page, launch }) => {
  await page.goto(await launch(sparseLamp({ huge: { dims: [5_000, 1_000_000] } })[0]));
  await expect(page.getByTestId('start-scan')).toContainText('downloads 20');
});
