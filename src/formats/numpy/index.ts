import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';
import { OPTIONS } from './options';
import { isNpz, NPY_MAGIC } from './probe';

export const numpy = {
  id: 'numpy',
  name: 'NumPy',
  matches: (probe) => hasMagic(probe.head, NPY_MAGIC) || isNpz(probe),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: OPTIONS, load: () => import('./write') }],
} as const satisfies Format;
