import { looksLikeJson } from '../../codecs/text/text-file';
import { decodeText } from '../../core/io/bytes';
import type { Probe } from '../format';

export const LAMP_STREAM_MAGIC = 'LAMP__';

/** Where the probe holds the whole file, the reader need not read it again. Without its zeros, UTF-16 will do. */
export function mayBeDescriptor({ head, size }: Probe): boolean {
  return looksLikeJson(head) && (size > head.length || decodeText(head.filter(Boolean)).includes('"byteOffset"'));
}
