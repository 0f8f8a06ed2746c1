import { readUpTo } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import type { FileFinder } from '../../core/io/file-set';

const ITERATION = /^(.*\/|)(?:iter_(\d+)|(release))\/$/;
const MAX_BYTES = 64;

/** Megatron writes the number of its last finished save into a file above the saves' folders. */
export async function isLatestIteration(folder: string, files: FileFinder): Promise<boolean> {
  const [, parent, number, word] = (ITERATION.exec(folder) ?? []) as (string | undefined)[];
  const tracker = parent === undefined ? undefined : files.find(`${parent}latest_checkpointed_iteration.txt`);
  if (!tracker) return false;
  return decodeText(await readUpTo(tracker, 0, MAX_BYTES)).trim() === (word ?? String(Number(number)));
}
