import { RECORDIO_MAGIC } from '../../codecs/magics';
import { hasMagic } from '../../core/io/bytes';
import type { Format, Probe } from '../format';

/** A file whose start is damaged has no magic there. Then its name, and a magic further on, have to do. */
function hasDamagedStart({ path, head, tail }: Probe): boolean {
  const hasOne = (bytes: Uint8Array): boolean => bytes.some((_, at) => hasMagic(bytes, RECORDIO_MAGIC, at));
  return /\.(rec|pbr|recordio)$/i.test(path) && (hasOne(head) || hasOne(tail));
}

export const recordio: Format = {
  id: 'recordio',
  matches: (probe) => hasMagic(probe.head, RECORDIO_MAGIC) || hasDamagedStart(probe),
  reader: () => import('./read'),
  writer: () => import('./write/tensors'),
};
