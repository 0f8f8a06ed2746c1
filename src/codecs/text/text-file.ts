import { readBytes, readUpTo, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { checkLimit, limit } from '../../core/model/limits';
import { error, ProblemError, type Problem } from '../../core/model/problem';

const PAGE_BYTES = 64 * 1024;

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const LEADING_COMMENTS = /^(?:\s|(?:\/\/|#).*|\/\*[^]*?\*\/)*/;

/** A byte order mark says which. Text without one is UTF-8. */
function encodingOf(head: Uint8Array): Encoding {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  return head[0] === 0xfe && head[1] === 0xff ? 'utf-16be' : 'utf-8';
}

export function decodeTextFile(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** As in UTF-16 without a mark. Such a file is recognised only so that it can be refused for the right reason. */
function hasZeroAtEveryOtherByte(head: Uint8Array): boolean {
  const zeros = Array.from(head.subarray(0, 8), (byte) => Number(byte === 0)).join('');
  return zeros === '01010101' || zeros === '10101010';
}

/** Why a file that should be text cannot be read as text. */
export async function encodingProblem(source: ByteSource): Promise<Problem | undefined> {
  if (!hasZeroAtEveryOtherByte(await readUpTo(source, 0, 8))) return undefined;
  const message = `${source.path} is not read: every other byte is zero, as in UTF-16 without a byte order mark. Save it as UTF-8.`;
  return error('unsupported', message, { file: source.path });
}

/** The start of a file, good enough to tell what it is meant to be. */
export function openingText(head: Uint8Array): string {
  return decodeTextFile(hasZeroAtEveryOtherByte(head) ? head.filter(Boolean) : head);
}

/** A text file that is an index or descriptor in its entirety. */
export async function readTextFile(source: ByteSource): Promise<string> {
  checkLimit('headerBytes', source.size, source.path);
  const problem = await encodingProblem(source);
  if (problem) throw new ProblemError(problem);
  return decodeTextFile(await readBytes(source, 0, source.size));
}

/** Some whole lines of a text file, and where they lie. */
export interface TextPage extends ByteRange {
  lines: string[];
}

/** Reads a text file of any size as pages of lines, from the start of a line at `offset`. */
export async function* textPages(source: ByteSource, offset = 0): AsyncGenerator<TextPage> {
  const encoding = encodingOf(await readUpTo(source, 0, 2));
  const decoder = new TextDecoder(encoding);
  for (let wanted = PAGE_BYTES; offset < source.size;) {
    const bytes = await readUpTo(source, offset, wanted);
    const length = offset + bytes.length === source.size ? bytes.length : endOfLastLine(bytes, encoding);
    if (length === 0) {
      checkLimit('itemBytes', (wanted *= 4), `A line of ${source.path}`);
      continue;
    }
    const lines = decoder.decode(bytes.subarray(0, length)).split(/\r\n|[\r\n]/);
    if (lines.at(-1) === '') lines.pop();
    yield { offset, length, lines };
    offset += length;
    wanted = PAGE_BYTES;
  }
}

function endOfLastLine(bytes: Uint8Array, encoding: Encoding): number {
  const unit = encoding === 'utf-8' ? 1 : 2;
  const [low, high] = encoding === 'utf-16be' ? [1, 0] : [0, 1];
  // A carriage return at the very end may be the first half of a pair.
  for (let at = bytes.length - unit; at >= 0; at -= unit) {
    const ends = bytes[at + low] === 0x0a || (bytes[at + low] === 0x0d && at + unit < bytes.length);
    if (ends && (unit === 1 || bytes[at + high] === 0)) return at + unit;
  }
  return 0;
}

/** Also true of JSON after a comment, which the parser then names as the fault. */
export function looksLikeJson(head: Uint8Array): boolean {
  // Most files that are asked about are binary, which is slow to decode.
  if (!/^\s*([[{/#]|$)/.test(openingText(head.subarray(0, 16)))) return false;
  return /^(\{\s*["}]|\[\s*[-\d"[{tfn])/.test(openingText(head).replace(LEADING_COMMENTS, ''));
}

/** Whether a text file has a word in it, found without holding the file. */
export async function mentions(source: ByteSource, word: string): Promise<boolean> {
  const decoder = new TextDecoder(encodingOf(await readUpTo(source, 0, 2)));
  let text = '';
  for await (const chunk of source.stream(0, Math.min(source.size, limit('headerBytes')))) {
    text = text.slice(-word.length) + decoder.decode(chunk, { stream: true }).replaceAll('\0', '');
    if (text.includes(word)) return true;
  }
  return false;
}
