import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf, looseName } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';
import { encodingProblem, readTextFile } from '../../codecs/text/text-file';
import { currentPrefix } from './current-step';

const MAX_STATE_BYTES = 2 ** 20;

export interface TrainingFolder {
  /** Whether the `checkpoint` file names this prefix. */
  current: boolean;
  /** The `checkpoint` file and the step's `.meta` graph, where they are present. */
  parts: ByteSource[];
  problems: Problem[];
}

export async function trainingFolderOf(prefix: string, files: FileFinder): Promise<TrainingFolder> {
  const state = files.find(`${folderOf(prefix)}checkpoint`);
  const unread = state && (await encodingProblem(state));
  const named =
    state && !unread && state.size <= MAX_STATE_BYTES ? currentPrefix(await readTextFile(state)) : undefined;
  return {
    current: named !== undefined && looseName(named) === looseName(baseName(prefix)),
    parts: [named === undefined ? undefined : state, files.find(`${prefix}.meta`)].filter((file) => file !== undefined),
    problems: unread ? [{ ...unread, severity: 'warning' }] : [],
  };
}
