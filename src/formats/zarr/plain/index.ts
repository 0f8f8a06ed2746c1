import type { Format } from '../../format';
import { dataAmong, UNFINISHED_SAVE, ZARR_JSON } from '../probe';

export const zarr: Format = {
  id: 'zarr',
  name: 'Zarr',
  matches: ({ path }) => ZARR_JSON.test(path) && !UNFINISHED_SAVE.test(path),
  dataAmong,
  reader: () => import('./read'),
};
