import { looksLikeJson, openingText } from '../text/text-file';

/** A file of this name is meant as an index whatever it begins with, and its reader says what is wrong with it. */
export function hasIndexName(path: string): boolean {
  return /\.(safetensors|bin)\.index\.json$/i.test(path);
}

/** Whether a file may be the index of a sharded Hugging Face checkpoint. */
export function mayBeShardIndex({ path, head }: { path: string; head: Uint8Array }): boolean {
  if (hasIndexName(path) && head.some(Boolean)) return true;
  return looksLikeJson(head) && (/\.index\b[^/]*\.json$/i.test(path) || openingText(head).includes('"weight_map"'));
}
