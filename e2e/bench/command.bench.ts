// The command beside the formats' own libraries. Its start-up is always counted.
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from '@playwright/test';
import { indices } from '../../src/core/collections';
import { concatBytes } from '../../src/core/io/bytes';
import { irHeaderBytes } from '../../src/formats/records/recordio/payloads/ir-header';
import { recordPart } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { IMAGES } from '../../src/testing/image-records';
import { COMMAND } from '../support/command';
import { input, python, tensorflow } from './inputs';
import { peakEndingWith, peakMegabytes, usageOf } from './resources';
import { medians, show } from './rounds';
import { bytesRead, node, timed } from './timed';

const BARE_READ = fileURLToPath(new URL('bare/read.mjs', import.meta.url));

for (const dtype of ['float32', 'bfloat16']) {
  test(`command: check 4 GiB of ${dtype}`, async () => {
    const [path] = await input(`${dtype}-4-gib`);
    const time = await medians({
      check: timed(COMMAND, 'check', path),
      'bare read': timed(BARE_READ, path),
      NumPy: () => python('scan_safetensors', path, 'numpy'),
    });
    show('times NumPy', time.NumPy / time.check, { min: 10 });
    show('of the bare read', time['bare read'] / time.check);
    show('peak memory, MB', await peakMegabytes('check', path), { max: 250 });
  });
}

test('command: diff two files of 2 GiB', async () => {
  const [[a], [b]] = [await input('float32-2-gib'), await input('float32-2-gib-later')];
  const time = await medians({
    diff: timed(COMMAND, 'diff', a, b),
    NumPy: () => python('diff_safetensors', a, b, true),
    'NumPy, differences only': () => python('diff_safetensors', a, b, false),
  });
  show('times NumPy', time.NumPy / time.diff, { min: 5 });
  show('times its differences only', time['NumPy, differences only'] / time.diff);
});

test('command: convert 4 GiB of float32 to bfloat16', async () => {
  const [path] = await input('float32-4-gib');
  const out = test.info().outputPath('out');
  const emptied = () => {
    rmSync(out, { recursive: true, force: true });
    mkdirSync(out);
    return out;
  };
  const args = () => ['convert', path, '--to', 'safetensors', '--cast', 'bfloat16', '--out', emptied()];
  let peakOfTorch = 0;
  const time = await medians({
    convert: () => timed(COMMAND, ...args())(),
    async PyTorch() {
      const [seconds, peak] = await python('convert_with_torch', path, join(emptied(), 'model.safetensors'));
      peakOfTorch = peak;
      return seconds;
    },
  });
  const peak = await peakMegabytes(...args());
  emptied();
  show('times PyTorch', time.PyTorch / time.convert, { min: 1 });
  show('peak memory, MB', peak, { max: Math.round(peakOfTorch / 10) });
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

for (const name of ['tf-v1', 'tf-v2', 'tf-v1-varints']) {
  test(`command: check ${name}`, async () => {
    const [path] = await input(name);
    const time = await medians(
      {
        check: timed(COMMAND, 'check', dirname(path)),
        TensorFlow: () => tensorflow('read', path.replace(/(?<=\.ckpt).*/, '')),
      },
      5,
    );
    show('times TensorFlow', time.TensorFlow / time.check, { min: 1 });
  });
}

test('command: index 10 million records', async () => {
  const [path] = await input('records-100-bytes');
  const time = await medians({ check: timed(COMMAND, 'check', path), libdmlc: () => python('read_records', path) }, 5);
  show('times libdmlc', time.libdmlc / time.check, { min: 1 });
});

test('command: copy, extract and convert 300,000 image records', async () => {
  const [count, folder] = [300_000, test.info().outputPath()];
  const records = indices(count).map((id) => recordPart(concatBytes([irHeaderBytes([id % 1000], id), IMAGES.jpeg])));
  const [path, out] = [join(folder, 'images.rec'), join(folder, 'out')];
  writeFileSync(path, concatBytes(records));
  const converting = (to: string) => async () => {
    rmSync(out, { recursive: true, force: true });
    return (await usageOf(0, ['convert', path, '--to', to, '--out', out])).seconds;
  };
  const time = await medians({
    'start-up': async () => (await usageOf(0, ['ls', path])).seconds,
    copy: converting('recordio'),
    extract: converting('zip'),
    TFRecord: converting('tfrecord'),
  });
  for (const work of ['copy', 'extract', 'TFRecord'] as const)
    show(`${work}, µs of processor time a record`, (1e6 * (time[work] - time['start-up'])) / count, { max: 20 });
  rmSync(folder, { recursive: true });
});

test('command: refuse a header with too many tensors, in MB', async () => {
  const [path] = await input('too-many-tensors');
  await medians({ peak: () => peakEndingWith(2, ['ls', path]) });
});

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
  show('per cent of the file read', (100 * bytesRead('check', path, '--scans', scans)) / statSync(path).size, {
    max: 1,
  });
});
