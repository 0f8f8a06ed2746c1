// Writing GGUF straight from a folder, beside llama-quantize, which starts from a ready GGUF.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from '@playwright/test';
import { prefixOf } from '../interop/environments';
import { COMMAND } from '../support/command';
import { input } from './inputs';
import { peakMegabytes } from './resources';
import { medians, show } from './rounds';
import { node } from './timed';

async function seconds(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

for (const type of ['q8_0', 'q4_k_m'])
  test(`write GGUF: ${type} from 2 GB of bfloat16`, async () => {
    const folder = dirname((await input('llama-2-gb'))[0]);
    const [ready, out] = ['ready.gguf', 'out.gguf'].map((name) => test.info().outputPath(name));
    mkdirSync(dirname(ready), { recursive: true });
    node(COMMAND, 'convert', folder, '--out', ready);
    execFileSync('sync', [ready]);
    const quantize = join(prefixOf('llama'), 'bin', 'llama-quantize');
    const anew = (work: () => unknown) => () => {
      rmSync(out, { force: true });
      return seconds(work);
    };
    let peak = 0;
    const time = await medians({
      convert: anew(async () => {
        peak = Math.max(peak, await peakMegabytes('convert', folder, '--quantize', type, '--out', out));
      }),
      'llama-quantize': anew(() =>
        execFileSync(quantize, [ready, out, type, String(availableParallelism())], { stdio: 'ignore' }),
      ),
    });
    for (const path of [ready, out]) rmSync(path);
    show('times llama-quantize', time['llama-quantize'] / time.convert, { min: 1 });
    show('peak memory, MB', peak, { max: 400 });
  });
