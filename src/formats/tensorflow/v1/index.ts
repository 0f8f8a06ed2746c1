import { mayBeTable } from '../probe';
import type { Format } from '../../format';

export const tfV1: Format = {
  id: 'tf-v1',
  matches: ({ head, tail }) => mayBeTable('v1', head, tail),
  reader: () => import('./read'),
  writer: () => import('./write'),
};
