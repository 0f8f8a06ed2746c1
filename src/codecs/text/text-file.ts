import { readBytes, readUpTo, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { checkLimit, limit } from '../../core/model/limits';

const PAGE_BYTES = 64 * 1024;

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Windows tools save text as UTF-16, with a byte order mark or without. */
function encodingOf(head: Uint8Array): Encoding {
  if ((head[0] === 0xff && head[1] === 0xfe) || (head[0] > 0 && head[1] === 0)) return 'utf-16le';
  if ((head[0] === 0xfe && head[1] === 0xff) || (head[0] === 0 && head[1] > 0)) return 'utf-16be';
  return 'utf-8';
}

function decodeTextFile(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** A text file that is an index or descriptor in its entirety. */
export async function readTextFile(source: ByteSource): Promise<string> {
  checkLimit('headerBytes', source.size, source.path);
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

export function looksLikeJson(head: Uint8Array): boolean {
  return /^\s*(\{\s*["}]|\[\s*[-\d"[{tfn])/.test(decodeTextFile(head));
}

/** Whether a text file has a word in it, found without holding the file. */
export async function mentions(source: ByteSource, word: string): Promise<boolean> {
  const decoder = new TextDecoder(encodingOf(await readUpTo(source, 0, 2)));
  let text = '';
  for await (const chunk of source.stream(0, Math.min(source.size, limit('headerBytes')))) {
    text = text.slice(-word.length) + decoder.decode(chunk, { stream: true });
    if (text.includes(word)) return true;
  }
  return false;
}
