// Drives the page as a user does, through its automation ids.
import { readFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base, expect, type Page } from '@playwright/test';

const MADE = fileURLToPath(new URL('../corpus/made', import.meta.url));
const DRAG_COPY = 1;

type State = 'empty' | 'opening' | 'scanning' | 'ready' | 'failed';

/** Otherwise every test would store the whole page after a few seconds, and change how it loads halfway. */
function holdOfflineWorker() {
  const workers = navigator.serviceWorker;
  if (!workers) return;
  const register = workers.register.bind(workers);
  workers.register = (url, options) =>
    String(url).includes('offline') ? new Promise(() => {}) : register(url, options);
}

export const throughLauncher = () => base.info().project.name === 'launcher';

/**
 * Its `page` starts on the empty app, and fails the test on any uncaught error or console error. In the project "launcher" it
 * starts blank, so that a test which forgets the launcher fails.
 */
export const test = base.extend<{ storesItself: boolean }>({
  storesItself: [false, { option: true }],
  page: async ({ page, storesItself }, runTest) => {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`);
    });
    // No script can operate the native save dialogs, so take the route of browsers that lack them.
    await page.addInitScript('delete window.showSaveFilePicker; delete window.showDirectoryPicker;');
    if (!storesItself) await page.addInitScript(holdOfflineWorker);
    if (!throughLauncher()) {
      await page.goto('./');
      await waitForState(page, 'empty');
    }
    await runTest(page);
    expect(errors, 'errors in the page').toEqual([]);
  },
});

export { expect };

/** What a user opens for the case in e2e/corpus/made/<name>: files, or the folder itself. */
export function casePaths(name: string): string[] {
  const { open }: { open: string[] } = JSON.parse(readFileSync(resolve(MADE, name, 'expected.json'), 'utf8'));
  return open.map((path) => resolve(MADE, name, path));
}

/** Drops files and folders on the middle of the window, or at another share of its width. The browser builds the event, as for a drag from the desktop. */
export async function dropFiles(page: Page, paths: string[], across = 0.5) {
  const [x, y] = await page.evaluate((share) => [innerWidth * share, innerHeight / 2], across);
  const data = { items: [], files: paths.map((path) => resolve(path)), dragOperationsMask: DRAG_COPY };
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', { type, x, y, data });
  }
  await session.detach();
}

/** Picks one folder, or any number of files, in the page's file inputs. */
export async function chooseFiles(page: Page, paths: string[]) {
  const isFolder = paths.length === 1 && (await stat(paths[0])).isDirectory();
  await page.getByTestId(isFolder ? 'open-folder' : 'open-files').setInputFiles(paths);
}

export async function waitForState(page: Page, state: State, timeout = 30_000) {
  await expect(page.getByTestId('status')).toHaveAttribute('data-state', state, { timeout });
}

/** Follows a sample's link. */
export async function openDemo(page: Page, id: string) {
  await page.goto(`./?demo=${id}`);
  await waitForState(page, 'ready');
}

/** Downloads the report and parses it. */
export async function exportReport(page: Page) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByTestId('export-report').click()]);
  return JSON.parse(await readFile(await download.path(), 'utf8'));
}

/** Opens files in a new page, compares them with others if given, and returns the report. */
export async function reportOf(page: Page, paths: string[], compared?: string[]) {
  await page.goto('./');
  await chooseFiles(page, paths);
  await waitForState(page, 'ready');
  if (compared) {
    await page.getByTestId('compare-files').setInputFiles(compared);
    await page.getByRole('tab', { name: 'Compare' }).waitFor();
    await waitForState(page, 'ready');
  }
  return exportReport(page);
}
