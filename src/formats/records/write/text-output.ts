// The text files that go with a .rec.
import { encodeText } from '../../../core/io/bytes';
import type { OutputFile } from '../../../core/model/output';

/** A name in such a file cannot have these. */
export const LINE_BREAKERS = /[\t\r\n]/g;
const CHUNK_CHARACTERS = 2 ** 16;

export async function* textBytes(lines: Iterable<string> | AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let text = '';
  for await (const line of lines) {
    text += line;
    if (text.length < CHUNK_CHARACTERS) continue;
    yield encodeText(text);
    text = '';
  }
  yield encodeText(text);
}

/** `entries` is called once the records have been written, and so their offsets are known. */
export function indexFile(
  stem: string,
  records: { count: number; bytes: number },
  entries: () => Iterable<[key: string | number, offset: number]>,
): OutputFile {
  function* lines(): Generator<string> {
    for (const [key, offset] of entries()) yield `${key}\t${offset}\n`;
  }
  const size = records.count * `${records.count}\t${records.bytes}\n`.length;
  return { name: `${stem}.idx`, size, estimated: true, bytes: () => textBytes(lines()) };
}
