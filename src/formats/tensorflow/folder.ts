import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf, looseName } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';
import { encodingProblem, readTextFile } from '../../codecs/text/text-file';
import { currentPrefix, savedPrefixes } from './current-step';

const MAX_STATE_BYTES = 2 ** 20;

export interface TrainingFolder {
  /** Whether the `checkpoint` file names this prefix. */
  current: boolean;
  /** Its position among those that the file lists. */
  saveOrder?: number;
  /** The `checkpoint` file and the step's `.meta` graph, where they are present. */
  parts: ByteSource[];
  problems: Problem[];
}

export async function trainingFolderOf(prefix: string, files: FileFinder): Promise<TrainingFolder> {
  const state = files.find(`${folderOf(prefix)}checkpoint`);
  const unread = state && (await encodingProblem(state));
  const text = state && !unread && state.size <= MAX_STATE_BYTES ? await readTextFile(state) : '';
  const named = currentPrefix(text);
  const own = looseName(baseName(prefix));
  const position = savedPrefixes(text).findLastIndex((saved) => looseName(saved) === own);
  return {
    current: named !== undefined && looseName(named) === own,
    saveOrder: position < 0 ? undefined : position,
    parts: [named === undefined ? undefined : state, files.find(`${prefix}.meta`)].filter((file) => file !== undefined),
    problems: unread ? [{ ...unread, severity: 'warning' }] : [],
  };
}
