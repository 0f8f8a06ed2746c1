// The text file named `checkpoint`, in which TensorFlow notes a training folder's current step.
import { concatBytes, decodeText, encodeText } from '../../core/io/bytes';
import { baseName, folderOf } from '../../core/io/paths';
import type { Probe } from '../format';

const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const SHARDS = /-[?\d]{5}(-of-\d{5})$/;

/** The path may be absolute, on another machine, and for V1 shards it is a pattern. */
function namedIn(text: string): string | undefined {
  const quoted = /^[ \t]*model_checkpoint_path\s*:\s*(["'])(.*)\1/m.exec(text)?.[2];
  return quoted === undefined ? undefined : baseName(unescape(quoted));
}

export function currentPrefix(text: string): string | undefined {
  return namedIn(text)?.replace(SHARDS, '');
}

/** The steps that are kept, oldest first. */
export function savedPrefixes(text: string): string[] {
  const lines = text.matchAll(/^[ \t]*all_model_checkpoint_paths\s*:\s*(["'])(.*)\1/gm);
  return Array.from(lines, ([, , quoted]) => baseName(unescape(quoted)).replace(SHARDS, ''));
}

/** Where the first file of the current step is, in V1 or in V2. */
export function currentStepPaths({ path, head }: Probe): string[] {
  const name = baseName(path) === 'checkpoint' ? namedIn(decodeText(head)) : undefined;
  if (name === undefined) return [];
  return [name.replace(SHARDS, '-00000$1'), `${name}.index`].map((first) => folderOf(path) + first);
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
