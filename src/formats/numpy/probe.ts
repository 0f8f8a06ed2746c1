import { visibleZipNames } from '../../containers/zip/probe';
import { hasMagic } from '../../core/io/bytes';
import type { Probe } from '../format';

export const NPY_MAGIC = '\x93NUMPY';

export function isNpz(probe: Probe): boolean {
  // With no arrays, there is only the zip's end record and the file's name to go by.
  const empty = hasMagic(probe.head, 'PK\x05\x06') && /\.npz$/i.test(probe.path);
  return empty || visibleZipNames(probe).some((name) => name.endsWith('.npy'));
}
