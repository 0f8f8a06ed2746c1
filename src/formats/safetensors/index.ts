import { mayBeShardIndex } from '../../codecs/shards/probe';
import { decodeText, uint32At } from '../../core/io/bytes';
import type { Format } from '../format';
import { FOLDER_OPTIONS, OPTIONS } from './options';

/** There is no magic number: only a 64-bit length that is not huge, and then a JSON object. */
function hasHeader(head: Uint8Array): boolean {
  return uint32At(head, 0) >= 2 && uint32At(head, 4) === 0 && /^\s*\{\s*["}]/.test(decodeText(head.subarray(8, 72)));
}

export const safetensors = {
  id: 'safetensors',
  name: 'safetensors',
  matches: (probe) => hasHeader(probe.head) || mayBeShardIndex(probe),
  isEvident: hasHeader,
  reader: () => import('./read'),
  outputs: [
    { id: 'tensors', label: 'The tensors', from: 'tensors', options: OPTIONS, load: () => import('./write') },
    {
      id: 'folder',
      label: 'A model folder',
      target: { id: 'huggingface', label: 'Hugging Face folder' },
      from: 'tensors',
      withSideFiles: true,
      options: FOLDER_OPTIONS,
      load: async () => (await import('./write')).folderWriter,
    },
  ],
} as const satisfies Format;
