import { expect, test } from '@playwright/test';
import { shellLine } from '../../src/core/text/shell';
import { madeCase } from '../../src/testing/corpus';
import { COMMAND, tensorglass } from '../support/command';
import { startCluster } from './cluster';

const PATHS = ['tf-v1-training-folder', 'lamp-loop-state', 'recordio-images-jpeg', 'safetensors-diverged'].map(
  (name) => madeCase(name).folder,
);

let cluster: Awaited<ReturnType<typeof startCluster>>;
test.beforeAll(async () => void (cluster = await startCluster()));
test.afterAll(() => cluster?.stop());

const scanInto = (scans: string) => [process.execPath, COMMAND, 'scan', ...PATHS, '--scans', scans, '--part', 'slurm'];

/** It would say so on stderr if anything were left to scan. */
async function expectComplete(scans: string) {
  const check = (...args: string[]) => tensorglass(['check', ...PATHS, '--all', '--json', ...args]);
  const plain = await check();
  expect(JSON.parse(plain.stdout).checkpoints.length).toBeGreaterThan(5);
  expect(await check('--scans', scans)).toEqual({ ...plain, stderr: '' });
}

test('the tasks of srun share a scan', async () => {
  const scans = test.info().outputPath('scans');
  const { status, stdout, stderr } = await cluster.run('srun', '--nodes=2', ...scanInto(scans));
  expect(status, stderr).toBe(0);
  expect(stdout.match(/^Part \S+/gm)!.sort()).toEqual(['Part 0/2', 'Part 1/2']);
  await expectComplete(scans);
});

test('the jobs of an array share a scan', async () => {
  const scans = test.info().outputPath('scans');
  const { status, stderr } = await cluster.run(
    'sbatch',
    '--wait',
    '--array=1-7:3',
    '--wrap',
    shellLine(scanInto(scans)),
  );
  expect(status, stderr).toBe(0);
  await expectComplete(scans);
});
