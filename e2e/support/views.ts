// Finds the parts of the page by role and label.
import { readFile } from 'node:fs/promises';
import type { Locator, Page } from '@playwright/test';
import { launch } from './launcher';
import { casePaths, dropFiles, expect, throughLauncher, waitForState } from './page';

/** Drops files, or a corpus case by its name, and waits for the scan to end. */
export async function open(page: Page, what: string | string[]) {
  const paths = typeof what === 'string' ? casePaths(what) : what;
  if (throughLauncher()) await page.goto((await launch(page, ...paths)).address);
  else await dropFiles(page, paths);
  await waitForState(page, 'ready');
}

export const grid = (page: Page, name: string) => page.getByRole('grid', { name });
export const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const inspector = (page: Page) => page.getByRole('article', { name: 'Inspector' });
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const showTab = (page: Page, name: string) => page.getByRole('tab', { name }).click();
export const choose = (within: Page | Locator, name: string) => within.getByRole('radio', { name }).click();

/** The rows of a table that are on screen, without its heading. */
export const rows = (page: Page, table: string) => grid(page, table).getByRole('rowgroup').getByRole('row');

/** A table's cells under one heading. */
export async function column(page: Page, table: string, heading: string) {
  const headings = grid(page, table).getByRole('columnheader');
  await expect(headings.getByText(heading, { exact: true })).toBeAttached();
  const position = (await headings.allTextContents()).indexOf(heading) + 1;
  return rows(page, table).locator(`[role=gridcell]:nth-child(${position})`);
}

export async function selectTensor(page: Page, name: string) {
  await rows(page, 'Tensors').locator('bdi').getByText(name, { exact: true }).click();
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText(name);
}

export async function enter(page: Page, label: string, text: string) {
  await page.getByRole('textbox', { name: label }).fill(text);
  await page.keyboard.press('Enter');
}

/** Clicks a button, and returns the file that it saves. */
export async function saved(page: Page, label: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, label).click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

export async function boxOf(element: Locator) {
  await element.scrollIntoViewIfNeeded();
  const box = await element.boundingBox();
  if (!box) throw new Error('The element is not on screen');
  return box;
}

export async function expectCopied(page: Page, text: string) {
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
}
