import { LAMP_STREAM_MAGIC } from '../../codecs/magics';
import { looksLikeJson } from '../../codecs/text/text-file';
import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

export const lamp: Format = {
  id: 'lamp',
  matches: ({ head }) => hasMagic(head, LAMP_STREAM_MAGIC) || looksLikeJson(head),
  reader: () => import('./read'),
  writer: () => import('./write'),
};
