import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import type { Page } from 'puppeteer-core';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { sparseLamp } from '../support/disk-files';
import { hostCopy, isStored } from '../support/own-host';
import { startFirefox } from './firefox';

const PATIENCE = { timeout: 90_000 };
const id = (name: string) => `[data-testid=${name}]`;

async function open(page: Page, url: string, paths: string[]) {
  await page.goto(url);
  await page.waitForSelector(`${id('status')}[data-state=empty]`);
  await (await page.$(`input${id('open-files')}`))!.uploadFile(...paths);
  await page.waitForSelector(`${id('status')}[data-state=ready]`);
}

/** Clicks, and returns the path of the one file that arrives in `folder`. */
async function download(page: Page, button: string, folder: string) {
  const before = readdirSync(folder);
  await page.locator(id(button)).click();
  // Firefox keeps an empty file and a .part beside it until the download is whole.
  const arrived = () => readdirSync(folder).filter((name) => !before.includes(name));
  const isWhole = (path: string) => !path.endsWith('.part') && existsSync(path) && statSync(path).size > 0;
  await expect.poll(() => arrived().map((name) => isWhole(join(folder, name))), PATIENCE).toEqual([true]);
  return join(folder, arrived()[0]);
}

async function toSafetensors(page: Page, folder: string) {
  await page.locator(id('convert')).click();
  await page.locator(id('convert-format')).fill('safetensors');
  await page.waitForFunction(() =>
    document.querySelector('.plan[aria-busy=false]')?.textContent?.includes('.safetensors'),
  );
  const path = await download(page, 'convert-start', folder);
  await page.waitForSelector(`${id('convert-status')}[data-state=done]`);
  return path;
}

for (const isPrivate of [false, true]) {
  test(`Firefox opens, scans and converts, in ${isPrivate ? 'a private' : 'an ordinary'} window`, async () => {
    const downloads = test.info().outputPath('downloads');
    mkdirSync(downloads);
    const host = await hostCopy(test.info().outputPath('site'));
    const browser = await startFirefox(host.url, downloads, isPrivate).catch(async (thrown) => {
      await host.stop();
      throw thrown;
    });
    try {
      const [page] = await browser.pages();
      page.setDefaultTimeout(PATIENCE.timeout);
      const errors: unknown[] = [];
      page.on('pageerror', (error) => errors.push(error));
      const report = async () => JSON.parse(readFileSync(await download(page, 'export-report', downloads), 'utf8'));

      const { dropped, expected } = madeCase('tf-v1-sharded');
      await open(page, host.url, dropped);
      expect(mismatches(await report(), expected)).toEqual([]);
      const converted = await toSafetensors(page, downloads);
      // Before leaving this page: one that loads while the service worker takes over is not claimed by it.
      await expect.poll(() => page.evaluate(isStored), PATIENCE).toBe(true);
      await open(page, host.url, [converted]);
      const hashes = (tensors) => Object.fromEntries(tensors.map(({ name, sha256 }) => [name, sha256]));
      expect(hashes((await report()).checkpoints[0].tensors)).toEqual(hashes(expected.tensors));

      // The rest is offline, and large enough to be streamed.
      await host.stop();
      const large = sparseLamp({ large: { dims: [20e6], last: [7] } });
      await open(page, host.url, large);
      const bytes = readFileSync(await toSafetensors(page, downloads));
      expect(bytes.subarray(8 + bytes.readUInt32LE(0)).equals(readFileSync(large[1]))).toBe(true);
      expect(await page.$eval('iframe', ({ src }) => src)).toContain('assets/download/');
      expect(errors).toEqual([]);
    } finally {
      await browser.close();
      await host.stop();
    }
  });
}
