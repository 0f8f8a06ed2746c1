// HDF5 beside h5py. The command's start-up is counted, and Python's is not.
import { test } from '@playwright/test';
import { pythonScript } from '../interop/library';
import { COMMAND } from '../support/command';
import { input } from './inputs';
import { peakMegabytes } from './resources';
import { medians, show } from './rounds';
import { timed } from './timed';

/** TensorFlow brings h5py with it. */
const h5py = pythonScript('tf', '../../bench/python/hdf5_scan.py');

for (const [name, layout] of [
  ['hdf5', 'contiguous, as Keras writes it'],
  ['hdf5-chunks', "in h5py's own chunks"],
  ['hdf5-gzip', 'in chunks with shuffle and gzip'],
]) {
  test(`command: check 1 GiB of HDF5, ${layout}`, async () => {
    const [path] = await input(name, h5py);
    const time = await medians({ check: timed(COMMAND, 'check', path), 'h5py and NumPy': () => h5py('scan', path) });
    show('times h5py and NumPy', time['h5py and NumPy'] / time.check, { min: 1 });
    show('peak memory, MB', await peakMegabytes('check', path), { max: 250 });
  });
}
