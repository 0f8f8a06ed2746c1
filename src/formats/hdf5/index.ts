import { isZip, visibleZipNames } from '../../containers/zip/probe';
import { hasMagic } from '../../core/io/bytes';
import type { Format, Probe } from '../format';
import { INDEX_NAME, KERAS_WEIGHTS, MAGIC } from './names';

/** The reader looks further in these, for a user block that is longer than the probe. */
const HDF5_NAME = /\.(h5|hdf5?|he5|nc4?|mat)$/i;

function matches(probe: Probe): boolean {
  const { path, head } = probe;
  if ([0, 512, 1024, 2048].some((at) => hasMagic(head, MAGIC, at))) return true;
  if (isZip(head)) return /\.keras$/i.test(path) || visibleZipNames(probe).includes(KERAS_WEIGHTS);
  return HDF5_NAME.test(path) || INDEX_NAME.test(path);
}

export const hdf5: Format = {
  id: 'hdf5',
  name: 'HDF5/Keras',
  matches,
  isEvident: (head) => hasMagic(head, MAGIC),
  reader: () => import('./read'),
};
