import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

export const gguf: Format = {
  id: 'gguf',
  name: 'GGUF',
  matches: ({ head }) => hasMagic(head, 'GGUF'),
  reader: () => import('./read'),
};
