import { hasMagic } from '../../core/io/bytes';
import { withoutCopyMark } from '../../core/io/paths';
import type { Format } from '../format';
import { BYTE_PART } from './names';
import { OPTIONS } from './options';

function isGguf(head: Uint8Array): boolean {
  return hasMagic(head, 'GGUF');
}

export const gguf = {
  id: 'gguf',
  name: 'GGUF',
  matches: ({ path, head }) => isGguf(head) || BYTE_PART.test(withoutCopyMark(path)),
  isEvident: isGguf,
  reader: () => import('./read'),
  outputs: [
    { id: 'model', label: 'A model for llama.cpp', from: 'tensors', options: OPTIONS, load: () => import('./write') },
  ],
} as const satisfies Format;
