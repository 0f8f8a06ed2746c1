// Very many tensors and steps: the rows of "Many tensors and steps" in docs/performance.md.
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { pythonScript } from '../interop/library';
import { input } from './inputs';
import { usageOf } from './resources';
import { show } from './rounds';

const maker = pythonScript('rest', '../../bench/python/many.py');
const folder = async (name: string) => dirname((await input(`many-${name}`, maker))[0]);

async function measure(what: string, status: number, args: string[], maxMegabytes?: number): Promise<number> {
  const { megabytes, seconds } = await usageOf(status, args);
  console.log(`\n${what}`);
  show('peak memory, MB', megabytes, maxMegabytes ? { max: maxMegabytes } : {});
  show('processor seconds', seconds);
  return seconds;
}

test('memory: history of 100 steps of 5,000 tensors', async () => {
  const short = await measure('10 steps', 0, ['history', await folder('run-10-5000')]);
  const long = await measure('100 steps', 0, ['history', await folder('run-100-5000')], 300);
  show('times 10 steps', long / short, { max: 11 });
});

test('memory: write and check 500,000 tensors of TensorFlow V1', async () => {
  const out = test.info().outputPath('out');
  await measure('write V1', 0, ['convert', await folder('tensors-500000'), '--to', 'tf-v1', '--out', out]);
  await measure('check V1', 0, ['check', out], 1000);
});

test('memory: refuse to write 2,000,000 tensors as TensorFlow V1', async () => {
  const out = test.info().outputPath('out');
  await measure('refuse V1', 2, ['convert', await folder('tensors-2000000'), '--to', 'tf-v1', '--out', out]);
});

test('memory: check 3,000 steps from saved scans', async () => {
  const [run, scans] = [await folder('run-3000-10-4096'), test.info().outputPath('scans')];
  await usageOf(0, ['scan', run, '--scans', scans]);
  const without = await measure('without saved scans', 0, ['check', run]);
  const saved = await measure('with saved scans', 0, ['check', run, '--scans', scans]);
  show('of the time without', saved / without, { max: 1 });
});

test('memory: refuse a pickle of nothing but marks', async () => {
  await measure('marks', 2, ['ls', await folder('marks')], 100);
});
