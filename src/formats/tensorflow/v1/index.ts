import { mayBeTable } from '../probe';
import type { Format } from '../../format';
import { OPTIONS } from './options';

export const tfV1 = {
  id: 'tf-v1',
  name: 'TensorFlow V1',
  matches: ({ head, tail }) => mayBeTable('v1', head, tail),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: OPTIONS, load: () => import('./write') }],
} as const satisfies Format;
