import { decodeText } from '../../core/io/bytes';
import { looksLikeJson } from '../text/text-file';

/** Whether a file may be the index of a sharded Hugging Face checkpoint. */
export function mayBeShardIndex({ path, head }: { path: string; head: Uint8Array }): boolean {
  // Without its zeros, UTF-16 reads well enough for this.
  return (
    looksLikeJson(head) &&
    (/\.index\b[^/]*\.json$/i.test(path) || decodeText(head.filter(Boolean)).includes('"weight_map"'))
  );
}
