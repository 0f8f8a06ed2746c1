// Times the built page, and the bare browser beside it. All times are in seconds.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, test, type BrowserContext, type Page } from '@playwright/test';
import { dropFiles, waitForState } from '../support/page';

/** A person takes longer than this to find a file. */
const SETTLE_MS = 400;

const bareHost = createServer(({ url }, response) => {
  const name = ['page.js', 'worker.js', 'download.js'].find((script) => url === `/${script}`);
  response.writeHead(200, { 'content-type': name ? 'text/javascript' : 'text/html' });
  response.end(readFileSync(new URL(`bare/${name ?? 'index.html'}`, import.meta.url)));
});

let context: BrowserContext;
let profile: string;

/** Each file that times the page calls this. */
export function setUpBrowser() {
  test.beforeAll(() => new Promise<void>((resolve) => bareHost.listen(0, '127.0.0.1', resolve)));
  test.afterAll(() => void bareHost.close());

  // With a profile on disk, since a private window keeps saved files in memory.
  test.beforeEach(async ({ launchOptions, baseURL, viewport }) => {
    profile = mkdtempSync(join(tmpdir(), 'tensorglass-profile-'));
    context = await chromium.launchPersistentContext(profile, { ...launchOptions, baseURL, viewport });
    // A browser that has just started is busy with itself.
    await inApp((page) => page.waitForTimeout(1000));
  });
  test.afterEach(async () => {
    await context.close();
    rmSync(profile, { recursive: true });
  });
}

async function inTab<Result>(url: string, work: (page: Page) => Promise<Result>): Promise<Result> {
  const page = await context.newPage();
  await page.goto(url);
  await page.waitForTimeout(SETTLE_MS);
  return work(page).finally(() => page.close());
}

/** Each measurement has a new tab, so no code is warm. */
export function inApp<Result>(work: (page: Page) => Promise<Result>): Promise<Result> {
  return inTab('./', async (page) => {
    await waitForState(page, 'empty');
    return work(page);
  });
}

export function inBarePage<Result>(paths: string[], work: (page: Page) => Promise<Result>): Promise<Result> {
  return inTab(`http://127.0.0.1:${(bareHost.address() as AddressInfo).port}/`, async (page) => {
    await page.locator('input').setInputFiles(paths);
    return work(page);
  });
}

const SIGNS = {
  ready: '[data-testid=status][data-state=ready]',
  listed: '[role=rowgroup] [role=gridcell]',
  saved: '[data-testid=convert-status][data-state=done]',
};

/** From the event that `act` causes until a sign appears, by the page's own clock. */
export async function timeTo(page: Page, sign: keyof typeof SIGNS, event: string, act: () => Promise<unknown>) {
  const watch = await page.evaluateHandle(
    ([selector, type]) => ({
      seconds: new Promise<number>((resolve, reject) => {
        let start = 0;
        let absent = false;
        addEventListener(type, () => (start ||= performance.now()), { capture: true });
        new MutationObserver(() => {
          const failure = document.querySelector('[data-state=failed]');
          if (failure) reject(new Error(failure.textContent));
          if (!document.querySelector(selector)) absent = true;
          else if (start && absent) resolve((performance.now() - start) / 1000);
        }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['data-state'] });
      }),
    }),
    [SIGNS[sign], event],
  );
  await act();
  return watch.evaluate(({ seconds }) => seconds);
}

export const drop = (page: Page, paths: string[], sign: 'ready' | 'listed' = 'ready') =>
  timeTo(page, sign, 'drop', () => dropFiles(page, paths));

/** From the drop to `ready`. A scan that gave up on damage would be quick, so the file must be found sound. */
export const scanning = (paths: string[]) => () =>
  inApp(async (page) => {
    const seconds = await drop(page, paths);
    const problems = await page.locator('.problems li').allTextContents();
    if (problems.length > 0) throw new Error(problems.join('\n'));
    return seconds;
  });

/** Streams for each worker, and the MiB of each read. The page has two, of 1 MiB. */
const BARE_READS = [
  [1, 1],
  [2, 1],
  [4, 1],
  [2, 4],
];

/** The best of several ways to read. */
export const ceiling = (paths: string[]) => async () => {
  const times: number[] = [];
  for (const [streams, mib] of BARE_READS)
    times.push(await inBarePage(paths, (page) => page.evaluate<number>(`bare.read(${streams}, ${mib * 2 ** 20})`)));
  return Math.min(...times);
};
