// The probe's rows of docs/performance.md.
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { pythonScript } from '../interop/library';
import { COMMAND } from '../support/command';
import { input } from './inputs';
import { peakMegabytes } from './resources';
import { medians, show } from './rounds';
import { timed } from './timed';

const python = pythonScript('rest', '../../bench/python/probe.py');
/** Each digit is a token. */
const TEXT = '01234567'.repeat(8);

async function llama(layers: number) {
  const folder = dirname((await input(`llama-${layers}-layers`, python))[0]);
  const multiplied = 2048 * (layers * (2 * 2048 + 2 * 512 + 3 * 8192) + 128_256);
  return { folder, args: ['probe', folder, '--text', TEXT], gigaflops: (2 * multiplied * TEXT.length) / 1e9 };
}

test('probe: a Llama of 1.2 B over 64 tokens', async () => {
  const { folder, args, gigaflops } = await llama(16);
  const last = { bfloat16: [0], float32: [0] };
  const transformers = (dtype: keyof typeof last) => async () =>
    (last[dtype] = await python('run_transformers', folder, TEXT, dtype))[1];
  const time = await medians({
    probe: timed(COMMAND, ...args),
    'Transformers in bfloat16': transformers('bfloat16'),
    'The same with its imports': async () => last.bfloat16[0],
    'Transformers in float32': transformers('float32'),
  });
  show('times bfloat16', time['Transformers in bfloat16'] / time.probe, { min: 1 });
  show('with its imports', time['The same with its imports'] / time.probe, { min: 1 });
  show('times float32', time['Transformers in float32'] / time.probe, { min: 1 });
  show('GFLOP/s', gigaflops / time.probe);
  show('peak memory, MB', await peakMegabytes(...args), { max: 400 });
  show('that of bfloat16, MB', last.bfloat16[2]);
  show('that of float32, MB', last.float32[2]);
});

test('probe: four times as deep, in MB', async () => {
  const [shallow, deep] = [await llama(16), await llama(64)];
  let seconds = 0;
  const peak = await medians({
    '16 layers': () => peakMegabytes(...shallow.args),
    async '64 layers'() {
      const began = performance.now();
      return peakMegabytes(...deep.args).finally(() => (seconds = (performance.now() - began) / 1000));
    },
  });
  show('times the memory', peak['64 layers'] / peak['16 layers'], { max: 1.05 });
  show('GFLOP/s', deep.gigaflops / seconds);
});
