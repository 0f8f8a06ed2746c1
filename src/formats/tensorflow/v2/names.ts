// The names of a bundle's files. Only its index can be told by content.

export const INDEX_NAME = /\.index( \(\d+\))?$/i;
export const DATA_NAME = /\.data-(\d{5,})-of-(\d{5,})( \(\d+\))?$/i;
export const META_NAME = /\.meta( \(\d+\))?$/i;
export const SAVED_MODEL_NAME = /(?<=^|\/)saved_model\.pb$/i;

/** What the files of one checkpoint have in common. */
export function prefixOf(path: string): string {
  if (SAVED_MODEL_NAME.test(path)) return path.replace(SAVED_MODEL_NAME, 'variables/variables');
  return path.replace([INDEX_NAME, DATA_NAME].find((name) => name.test(path)) ?? META_NAME, '');
}

export function dataName(prefix: string, shard: number, count: number): string {
  return `${prefix}.data-${String(shard).padStart(5, '0')}-of-${String(count).padStart(5, '0')}`;
}
