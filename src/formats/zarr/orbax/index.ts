import type { Format } from '../../format';

const OWN_NAME = /(^|\/)(_METADATA|_CHECKPOINT_METADATA|manifest\.ocdbt)$/;
/** Such a manifest covers only one process's chunks. */
const OF_ONE_PROCESS = /(^|\/)ocdbt\.process_[^/]*\/[^/]*$/;

export const orbax: Format = {
  id: 'orbax',
  name: 'Orbax',
  matches: ({ path }) => OWN_NAME.test(path) && !OF_ONE_PROCESS.test(path),
  reader: () => import('./read'),
};
