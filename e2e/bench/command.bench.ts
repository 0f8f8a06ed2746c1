// The command's rows of docs/performance.md. Its start-up is always counted.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { madeCase } from '../../src/testing/corpus';
import { COMMAND } from '../support/command';
import { input, python } from './inputs';
import { peakMegabytes } from './memory';
import { medians, show } from './rounds';
import { node, timed } from './timed';

/** Makes a program print how many bytes it has read, its own code among them, as it ends. */
const PRINT_READ = `data:text/javascript,import fs from"fs";process.on("exit",()=>console.error(fs.readFileSync("/proc/self/io","utf8").split(/\\s/)[1]))`;

test('command: check 4 GiB of float32', async () => {
  const [path] = await input('float32-4-gib');
  const time = await medians({
    check: timed(COMMAND, 'check', path),
    NumPy: () => python('scan_safetensors', path, 'numpy'),
  });
  show('times NumPy', time.NumPy / time.check, { min: 8 });
  show('peak memory, MB', await peakMegabytes('check', path), { max: 250 });
});

for (const scheme of ['gptq', 'nf4', 'fp8-block']) {
  test(`command: check 537 million values of ${scheme}`, async () => {
    const [, path] = await input(scheme);
    const time = await medians({
      check: timed(COMMAND, 'check', dirname(path)),
      PyTorch: () => python('scan_quantized', path, scheme),
    });
    show('times PyTorch', time.PyTorch / time.check, { min: 3 });
  });
}

test('command: ls of a small file', async () => {
  const [path] = madeCase('safetensors-step-100').dropped;
  const time = await medians({ ls: timed(COMMAND, 'ls', path), 'node -e 0': timed('-e', '0') }, 21);
  show('times node -e 0', time.ls / time['node -e 0'], { max: 4 });
});

test('command: history of 20 steps', async () => {
  const steps = await input('run-20');
  const run = dirname(steps[0]);
  const time = await medians({
    history: timed(COMMAND, 'history', run),
    scan: timed(COMMAND, 'check', '--all', run),
  });
  show('times the scan', time.history / time.scan, { max: 2.5 });
  show('peak memory, MB', await peakMegabytes('history', run));
});

test('command: check 4 GiB from saved scans', async () => {
  const [path] = await input('float32-4-gib');
  const scans = test.info().outputPath('scans');
  node(COMMAND, 'scan', path, '--scans', scans);
  await medians({ check: timed(COMMAND, 'check', path, '--scans', scans) });
  const { stderr } = node('--import', PRINT_READ, COMMAND, 'check', path, '--scans', scans);
  show('per cent of the file read', (100 * Number(stderr)) / statSync(path).size, { max: 1 });
});
