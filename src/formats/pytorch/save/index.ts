import { mayBeShardIndex } from '../../../codecs/shards/probe';
import { isZip } from '../../../containers/zip/probe';
import type { Format } from '../../format';
import { isLegacy } from './probe';

export const pytorch: Format = {
  id: 'pytorch',
  name: 'PyTorch',
  matches: (probe) => isZip(probe.head) || isLegacy(probe.head) || mayBeShardIndex(probe),
  reader: () => import('./read'),
};
