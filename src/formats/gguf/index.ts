import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

function isGguf(head: Uint8Array): boolean {
  return hasMagic(head, 'GGUF');
}

export const gguf: Format = {
  id: 'gguf',
  name: 'GGUF',
  matches: ({ head }) => isGguf(head),
  isEvident: isGguf,
  reader: () => import('./read'),
};
