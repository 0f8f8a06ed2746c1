import { LAMP_STREAM_MAGIC } from '../../codecs/magics';
import { looksLikeJson } from '../../codecs/text/text-file';
import { decodeText, hasMagic } from '../../core/io/bytes';
import type { Format, Probe } from '../format';

/** Where the probe holds the whole file, the reader need not read it again. Without its zeros, UTF-16 will do. */
function mayBeDescriptor({ head, size }: Probe): boolean {
  return looksLikeJson(head) && (size > head.length || decodeText(head.filter(Boolean)).includes('"byteOffset"'));
}

export const lamp = {
  id: 'lamp',
  name: 'lamp TensorList',
  matches: (probe) => hasMagic(probe.head, LAMP_STREAM_MAGIC) || mayBeDescriptor(probe),
  reader: () => import('./read'),
  outputs: [{ id: 'tensors', label: 'The tensors', from: 'tensors', options: [], load: () => import('./write') }],
} as const satisfies Format;
