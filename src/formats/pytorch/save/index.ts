import { mayBeShardIndex } from '../../../codecs/shards/probe';
import { isZip } from '../../../containers/zip/probe';
import type { Format } from '../../format';
import { isLegacy, isLoosePickle } from './probe';

export const pytorch = {
  id: 'pytorch',
  name: 'PyTorch',
  matches: (probe) => isZip(probe.head) || isLegacy(probe.head) || isLoosePickle(probe) || mayBeShardIndex(probe),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: [], load: () => import('./write') }],
} as const satisfies Format;
