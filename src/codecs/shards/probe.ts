import { looksLikeJson, openingText } from '../text/text-file';

/** Whether a file may be the index of a sharded Hugging Face checkpoint. */
export function mayBeShardIndex({ path, head }: { path: string; head: Uint8Array }): boolean {
  return looksLikeJson(head) && (/\.index\b[^/]*\.json$/i.test(path) || openingText(head).includes('"weight_map"'));
}
