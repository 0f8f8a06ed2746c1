// Orbax beside its own library. The command's start-up is counted, and Python's is not.
import { test } from '@playwright/test';
import { buildEnvironment } from '../interop/environments';
import { pythonScript } from '../interop/library';
import { COMMAND } from '../support/command';
import { input } from './inputs';
import { peakMegabytes } from './resources';
import { medians, show } from './rounds';
import { timed } from './timed';

const jax = pythonScript('jax', '../../bench/python/jax_scan.py');

test('command: check 1 GiB of Orbax', async () => {
  buildEnvironment('jax');
  const [path] = await input('orbax', jax);
  const time = await medians({ check: timed(COMMAND, 'check', path), 'Orbax and NumPy': () => jax('scan', path) });
  show('times Orbax and NumPy', time['Orbax and NumPy'] / time.check, { min: 1 });
  show('peak memory, MB', await peakMegabytes('check', path), { max: 250 });
});
