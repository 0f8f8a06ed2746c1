import type { Format } from '../../format';
import { dataAmong, ZARR_JSON } from '../probe';

export const zarr: Format = {
  id: 'zarr',
  name: 'Zarr',
  matches: ({ path }) => ZARR_JSON.test(path),
  dataAmong,
  reader: () => import('./read'),
};
