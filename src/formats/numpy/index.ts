import { NPY_MAGIC } from '../../codecs/magics';
import { visibleZipNames } from '../../containers/zip/probe';
import { hasMagic } from '../../core/io/bytes';
import type { Format, Probe } from '../format';

function isNpz(probe: Probe): boolean {
  // With no arrays, there is only the zip's end record and the file's name to go by.
  const empty = hasMagic(probe.head, 'PK\x05\x06') && /\.npz$/i.test(probe.path);
  return empty || visibleZipNames(probe).some((name) => name.endsWith('.npy'));
}

export const numpy: Format = {
  id: 'numpy',
  matches: (probe) => hasMagic(probe.head, NPY_MAGIC) || isNpz(probe),
  reader: () => import('./read'),
  writer: () => import('./write'),
};
