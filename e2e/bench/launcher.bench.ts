// The page with its session in the launcher, and the page on a run.
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { launch, tunnelTo } from '../support/launcher';
import { waitForState } from '../support/page';
import { drop, inApp, scanning, setUpBrowser } from './browser';
import { input } from './inputs';
import { memoryGrowth } from './memory';
import { medians, show } from './rounds';

setUpBrowser();

test('launcher: scan 4 GiB of float32', async () => {
  const paths = await input('float32-4-gib');
  const [wire, memory] = [[0], [0]];
  // From asking a new launcher for the page, so loading it counts.
  const launched = () =>
    inApp(async (page) => {
      const { address, pid } = await launch(page, ...paths);
      const tunnel = await tunnelTo(address);
      const began = performance.now();
      memory.push(await memoryGrowth(() => page.goto(tunnel.address).then(() => waitForState(page, 'ready', 300_000))));
      const seconds = (performance.now() - began) / 1000;
      wire.push((tunnel.bytes.up + tunnel.bytes.down) / 1e6);
      process.kill(pid);
      return seconds;
    });
  const time = await medians({ launcher: launched, drop: scanning(paths) });
  show('times a drop', time.drop / time.launcher, { min: 3 });
  show('MB on the wire', Math.max(...wire), { max: 5 });
  show("MB of the browser's growth", Math.max(...memory), { max: 100 });
});

test('run: list 200 steps', async () => {
  const steps = await input('run-200');
  const listing = (folder: string) => () => inApp((page) => drop(page, [folder], 'listed'));
  const time = await medians({ '200 steps': listing(dirname(steps[0])), 'one step': listing(steps[0]) });
  show('times one step', time['200 steps'] / time['one step']);
});
