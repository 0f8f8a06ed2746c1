// The page with its session in the launcher, and the page on a run.
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { launch, tunnelTo } from '../support/launcher';
import { waitForState } from '../support/page';
import { drop, inApp, scanning, setUpBrowser } from './browser';
import { input } from './inputs';
import { memoryGrowth } from './resources';
import { medians, show } from './rounds';

setUpBrowser();

test('launcher: scan 4 GiB of float32', async () => {
  const paths = await input('float32-4-gib');
  // By the page's own clock, which starts when a new launcher is asked for the page. So loading it counts.
  const launched = () =>
    inApp(async (page) => {
      const { address, pid } = await launch(page, ...paths);
      await page.addInitScript(() => {
        window['readyAfter'] = new Promise((resolve) => {
          const look = () => document.querySelector('[data-state=ready]') && resolve(performance.now() / 1000);
          new MutationObserver(look).observe(document, { subtree: true, attributeFilter: ['data-state'] });
        });
      });
      await page.goto(address);
      return page.evaluate<number>('readyAfter').finally(() => process.kill(pid));
    });
  const time = await medians({ launcher: launched, drop: scanning(paths) });
  show('times a drop', time.drop / time.launcher, { min: 3 });

  // Apart from the timing, as counting and sampling take processor time themselves.
  await inApp(async (page) => {
    const tunnel = await tunnelTo((await launch(page, ...paths)).address);
    const growth = await memoryGrowth(() => page.goto(tunnel.address).then(() => waitForState(page, 'ready', 300_000)));
    show('MB on the wire', (tunnel.bytes.up + tunnel.bytes.down) / 1e6, { max: 5 });
    show("MB of the browser's growth", growth, { max: 100 });
  });
});

test('run: list 200 steps', async () => {
  const steps = await input('run-200');
  const listing = (folder: string) => () => inApp((page) => drop(page, [folder], 'listed'));
  const time = await medians({ '200 steps': listing(dirname(steps[0])), 'one step': listing(steps[0]) });
  show('times one step', time['200 steps'] / time['one step']);
});
