// The text file named `checkpoint`, in which TensorFlow notes a training folder's current step.
import type { ByteSource } from '../../core/io/byte-source';
import { concatBytes, decodeText, encodeText } from '../../core/io/bytes';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf, looseName } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';
import { encodingProblem, readTextFile } from '../../codecs/text/text-file';

const MAX_STATE_BYTES = 2 ** 20;
const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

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
  const named = state && !unread && state.size <= MAX_STATE_BYTES ? currentName(await readTextFile(state)) : undefined;
  return {
    current: named !== undefined && looseName(named) === looseName(baseName(prefix)),
    parts: [named === undefined ? undefined : state, files.find(`${prefix}.meta`)].filter((file) => file !== undefined),
    problems: unread ? [{ ...unread, severity: 'warning' }] : [],
  };
}

/** The path may be absolute, on another machine, and for V1 shards it is a pattern. */
function currentName(text: string): string | undefined {
  const quoted = /^[ \t]*model_checkpoint_path\s*:\s*(["'])(.*)\1/m.exec(text)?.[2];
  return quoted === undefined ? undefined : baseName(unescape(quoted)).replace(/-[?\d]{5}-of-\d{5}$/, '');
}

/** C escapes, in which an octal or hex number is one byte of UTF-8. */
function unescape(quoted: string): string {
  const parts = Array.from(quoted.matchAll(/\\([0-7]{1,3})|\\x([\da-f]{1,2})|\\(.)|[^\\]+/gi), (match) => {
    const [plain, octal, hex, letter] = match;
    if (octal || hex) return Uint8Array.of(octal ? Number.parseInt(octal, 8) : Number.parseInt(hex, 16));
    return encodeText(letter ? (ESCAPES[letter] ?? letter) : plain);
  });
  return decodeText(concatBytes(parts));
}
