import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';
import { LAMP_STREAM_MAGIC, mayBeDescriptor } from './probe';

export const lamp = {
  id: 'lamp',
  name: 'lamp TensorList',
  matches: (probe) => hasMagic(probe.head, LAMP_STREAM_MAGIC) || mayBeDescriptor(probe),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: [], load: () => import('./write') }],
} as const satisfies Format;
