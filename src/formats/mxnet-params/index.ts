import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

export const mxnetParams: Format = {
  id: 'mxnet-params',
  name: 'MXNet',
  // The list's magic number, and a reserved word that is always written as 0.
  matches: ({ head }) => hasMagic(head, '\x12\x01'.padEnd(16, '\0')),
  reader: () => import('./read'),
};
