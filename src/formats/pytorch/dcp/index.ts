import type { Format } from '../../format';
import { DATA_FILE, isMetadata } from './probe';

export const pytorchDcp: Format = {
  id: 'pytorch-dcp',
  name: 'PyTorch DCP',
  matches: ({ path, head }) => DATA_FILE.test(path) || isMetadata(head),
  reader: () => import('./read'),
};
