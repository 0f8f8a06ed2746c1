import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { convertTo } from '../support/convert';
import { sparseLamp } from '../support/disk-files';
import { hostCopy, isStored, type Host } from '../support/own-host';
import { expect, test as base, waitForState } from '../support/page';
import { open, rows } from '../support/views';

const test = base.extend<{ host: Host }>({
  host: async ({ page }, runTest, info) => {
    const host = await hostCopy(info.outputPath('site'));
    try {
      await page.goto(host.url);
      await expect.poll(() => page.evaluate(isStored), { timeout: 30_000 }).toBe(true);
      await runTest(host);
    } finally {
      await host.stop();
    }
  },
});
test.use({ storesItself: true });

const cacheNames = (page: Page) => page.evaluate(() => caches.keys());

test('after one visit, everything works with the host gone @slow', async ({ page, host, baseURL }, { outputDir }) => {
  await host.stop();
  // The page of the first visit, whose engine started before anything was stored.
  await open(page, 'gguf-i-quants');
  await expect(page.getByTestId('status')).toHaveText('Scanned');

  await page.goto(`${host.url}?demo=two-steps`);
  await expect(page.getByRole('heading', { name: /28 different/ })).toBeVisible();
  await page.goto(`${host.url}?url=${encodeURIComponent(`${baseURL}samples/diverged/diverged.safetensors`)}`);
  await expect(page.getByRole('heading', { name: 'Tensorglass' })).toBeVisible();

  await page.goto(host.url);
  await open(page, sparseLamp({ large: { dims: [17e6], last: [7] } }));
  const [output] = await convertTo(page, 'safetensors', outputDir);
  await expect(page.locator('iframe')).toHaveAttribute('src', /assets\/download\//);
  const bytes = readFileSync(output);
  expect([bytes.length - 8 - bytes.readUInt32LE(0), bytes.readFloatLE(bytes.length - 4)]).toEqual([68e6, 7]);
});

test('other addresses, and ranges, are left to the host @slow', async ({ page, host }) => {
  mkdirSync(join(host.folder, 'files'));
  writeFileSync(join(host.folder, 'files/index.html'), '<link rel="icon" href="../icon.svg">Not the page');
  writeFileSync(join(host.folder, 'samples/index.json'), 'changed');
  const text = (headers: Record<string, string>) =>
    page.evaluate(async (init) => (await fetch('samples/index.json', init)).text(), { headers });
  expect(await text({})).toContain('sharded');
  expect(await text({ range: 'bytes=0-' })).toBe('changed');
  await page.goto(`${host.url}files/index.html`);
  await expect(page.locator('body')).toHaveText('Not the page');
});

test('a new version waits until the old one is closed @slow', async ({ page, host }, { outputDir }) => {
  const [oldCache] = await cacheNames(page);
  const edit = (name: string, from: RegExp, to: string) =>
    writeFileSync(join(host.folder, name), readFileSync(join(host.folder, name), 'utf8').replace(from, to));
  // The new version has none of the old one's code.
  rmSync(join(host.folder, 'assets'), { recursive: true });
  edit('index.html', /<script[^]*/, '</head><body>The new version');
  edit('offline.service-worker.js', /\[\{"?revision[^\]]*\]/, '[{url:"index.html",revision:"2"}]');
  await page.evaluate(async () => {
    await (await navigator.serviceWorker.ready).update();
  });
  const isWaiting = async () => (await navigator.serviceWorker.ready).waiting !== null;
  await expect.poll(() => page.evaluate(isWaiting)).toBe(true);

  await open(page, 'onnx-raw-data');
  await expect(rows(page, 'Tensors').first()).toBeVisible();
  expect(await convertTo(page, 'safetensors', outputDir)).toHaveLength(1);
  await waitForState(page, 'ready');

  await expect(async () => {
    await page.goto('about:blank');
    await page.waitForTimeout(500);
    await page.goto(host.url);
    expect(await page.locator('body').innerText()).toBe('The new version');
  }).toPass();
  expect(await cacheNames(page)).toEqual([expect.not.stringContaining(oldCache)]);
});

for (const [where, path, registrations] of [
  ['an ordinary path', '/site/', 1],
  ["the launcher's token", `/${'5f'.repeat(16)}/`, 0],
] as const) {
  test(`under ${where}, the page is ${registrations ? 'stored' : 'not stored'}`, async ({ page }, info) => {
    const host = await hostCopy(info.outputPath('site'), path);
    try {
      await page.clock.install();
      await page.addInitScript('asked = 0; navigator.serviceWorker.register = () => new Promise(() => asked++)');
      await page.goto(host.url);
      await waitForState(page, 'empty');
      await page.clock.runFor(60_000);
      expect(await page.evaluate('asked')).toBe(registrations);
    } finally {
      await host.stop();
    }
  });
}

test('the page can be installed @slow', async ({ page }) => {
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send('Page.getAppManifest');
  expect(errors).toEqual([]);
  for (const { src, sizes } of JSON.parse(data!).icons) {
    const png = await (await page.request.get(src)).body();
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
  }
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
});
