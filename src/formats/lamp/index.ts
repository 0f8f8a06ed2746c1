import { LAMP_STREAM_MAGIC } from '../../codecs/magics';
import { looksLikeJson } from '../../codecs/text/text-file';
import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

export const lamp = {
  id: 'lamp',
  name: 'lamp TensorList',
  matches: ({ head }) => hasMagic(head, LAMP_STREAM_MAGIC) || looksLikeJson(head),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: [], load: () => import('./write') }],
} as const satisfies Format;
