import { NPY_MAGIC } from '../../codecs/magics';
import { visibleZipNames } from '../../containers/zip/probe';
import { hasMagic } from '../../core/io/bytes';
import type { Format, Probe } from '../format';
import { OPTIONS } from './options';

function isNpz(probe: Probe): boolean {
  // With no arrays, there is only the zip's end record and the file's name to go by.
  const empty = hasMagic(probe.head, 'PK\x05\x06') && /\.npz$/i.test(probe.path);
  return empty || visibleZipNames(probe).some((name) => name.endsWith('.npy'));
}

export const numpy = {
  id: 'numpy',
  name: 'NumPy',
  matches: (probe) => hasMagic(probe.head, NPY_MAGIC) || isNpz(probe),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: OPTIONS, load: () => import('./write') }],
} as const satisfies Format;
