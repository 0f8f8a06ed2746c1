import { mayBeShardIndex } from '../../codecs/shard-probe';
import { isZip } from '../../codecs/zip-probe';
import type { Format } from '../format';
import { isLegacy } from './probe';

export const pytorch: Format = {
  id: 'pytorch',
  matches: (probe) => isZip(probe.head) || isLegacy(probe.head) || mayBeShardIndex(probe),
  reader: () => import('./read'),
};
