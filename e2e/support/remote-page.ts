// Opens files by URL, as a user does.
import { createHash, randomBytes } from 'node:crypto';
import { test as base, expect, type Page } from '@playwright/test';
import { exportReport, waitForState } from './page';

/** It lets console errors pass, as the browser logs one for each sibling that a server does not have. */
export const test = base.extend({
  page: async ({ page }, runTest) => {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    await page.addInitScript('delete window.showDirectoryPicker;');
    await runTest(page);
    expect(errors, 'errors in the page').toEqual([]);
  },
});

export async function openUrl(page: Page, url: string) {
  await page.goto('./');
  await page.getByTestId('open-url').fill(url);
  await page.keyboard.press('Enter');
}

/** Asks for the scan, and returns each tensor's SHA-256 by name. */
export async function scannedDigests(page: Page) {
  await page.getByTestId('start-scan').click();
  await waitForState(page, 'ready');
  const { checkpoints } = await exportReport(page);
  expect(checkpoints[0].problems).toEqual([]);
  return Object.fromEntries(checkpoints[0].tensors.map(({ name, sha256 }: Record<string, string>) => [name, sha256]));
}

/** A safetensors file of random bytes, and the SHA-256 of each of its tensors. */
export function randomModel(sizes: Record<string, number>) {
  const tensors = Object.entries(sizes).map(([name, size]) => ({ name, bytes: randomBytes(size) }));
  let end = 0;
  const entries = tensors.map(({ name, bytes: { length } }) => [
    name,
    { dtype: 'U8', shape: [length], data_offsets: [end, (end += length)] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer);
  return {
    bytes: Buffer.concat([length, header, ...tensors.map(({ bytes }) => bytes)]),
    digests: Object.fromEntries(
      tensors.map(({ name, bytes }) => [name, createHash('sha256').update(bytes).digest('hex')]),
    ),
  };
}
