// How the command's work grows for tensors that are not stored in the order in which they are wanted.
import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from '@playwright/test';
import { COMMAND } from '../support/command';
import { input } from './inputs';
import { peakMegabytes } from './resources';
import { medians, show } from './rounds';
import { bytesRead, timed } from './timed';

function emptied(): string {
  const out = test.info().outputPath('out');
  rmSync(out, { recursive: true, force: true });
  return out;
}

const COLUMN_SLICES = '--to tf-v1 --slices 8 --axis 1 --files 8'.split(' ');

const WORK = {
  hash: (folder: string) => ['check', folder, '--hash', '--json'],
  convert: (folder: string) => ['convert', folder, '--to', 'safetensors', '--out', emptied()],
  reshard: (folder: string) => ['convert', folder, ...COLUMN_SLICES, '--out', emptied()],
};

for (const [work, ...names] of [
  ['hash', 'transposed-67-mb', 'transposed-671-mb'],
  ['hash', 'fortran-107-mb', 'fortran-1-gb'],
  ['convert', 'dcp-columns-1000', 'dcp-columns-10000'],
  ['convert', 'tf-v1-columns-1000', 'tf-v1-columns-10000'],
  ['reshard', 'float32'],
] as const) {
  for (const name of names) {
    test(`linear: ${work} ${name}`, async () => {
      const paths = await input(name);
      const args = () => WORK[work](dirname(paths[0]));
      await medians({ seconds: () => timed(COMMAND, ...args())() }, 1);
      const size = paths.reduce((sum, path) => sum + statSync(path).size, 0);
      // The scan, the work itself and its spill are a pass each.
      show('times its size read', bytesRead(...args()) / size);
      show('peak memory, MB', await peakMegabytes(...args()));
    });
  }
}
