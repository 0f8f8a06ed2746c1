// A string tensor is stored as all its lengths (varints), their checksum (4 bytes), and then all its bytes.
// Both that checksum and the entry's cover the lengths as 32-bit words, and not as they are stored.
import { startCrc, type Crc, type StoredChecksum } from '../../../codecs/checksum';
import { maskCrc } from '../../../codecs/crc32c';
import { Window } from '../../../codecs/window';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import { checkLimit } from '../../../core/model/limits';
import { ProblemError } from '../../../core/model/problem';

const PAGE_STRINGS = 4096;
const MAX_VARINT_BYTES = 10;
const BATCH_BYTES = 2 ** 20;

/** Where some strings' lengths begin in the file, and how many bytes of text come before theirs. */
interface Page {
  lengthsAt: number;
  textBefore: number;
}

interface StringIndex {
  pages: Page[];
  textAt: number;
}

export class StoredStrings {
  readonly #source: ByteSource;
  readonly #checksum: StoredChecksum;
  readonly #count: number;
  readonly #bigEndian: boolean;
  #layout: StringIndex | undefined;

  /** The checksum's range is that of the stored strings. */
  constructor(source: ByteSource, checksum: StoredChecksum, count: number, bigEndian: boolean) {
    this.#source = source;
    this.#checksum = checksum;
    this.#count = count;
    this.#bigEndian = bigEndian;
  }

  async *read(start: number, end: number): AsyncGenerator<Uint8Array[]> {
    const checksum = this.#checksum;
    if (checksum.valid === false) this.#damaged();
    const checking = checksum.valid === undefined && start === 0 && end === this.#count;
    const crc = checking ? await startCrc('crc32c') : undefined;
    if (crc || !this.#layout) this.#layout = await this.#survey(crc);
    const { pages, textAt } = this.#layout;
    const window = this.#window();
    for (let first = start - (start % PAGE_STRINGS); first < end; first += PAGE_STRINGS) {
      const page = pages[first / PAGE_STRINGS];
      const { lengths } = await this.#lengths(window, page.lengthsAt, Math.min(PAGE_STRINGS, end - first));
      const skipped = lengths.splice(0, Math.max(0, start - first)).reduce((sum, length) => sum + length, 0);
      yield* this.#texts(textAt + page.textBefore + skipped, lengths, crc);
    }
    if (crc && !(checksum.valid = checksum.matches(crc.finish()))) this.#damaged();
  }

  /** Goes through the lengths and checks them, adding them to the entry's checksum if that is being worked out. */
  async #survey(entryCrc: Crc | undefined): Promise<StringIndex> {
    const { offset, length } = this.#checksum;
    const window = this.#window();
    const crc = await startCrc('crc32c');
    const pages: Page[] = [];
    let [at, text] = [offset, 0];
    for (let first = 0; first < this.#count; first += PAGE_STRINGS) {
      pages.push({ lengthsAt: at, textBefore: text });
      const { lengths, next } = await this.#lengths(window, at, Math.min(PAGE_STRINGS, this.#count - first));
      const words = new DataView(new ArrayBuffer(4 * lengths.length));
      for (const [index, bytes] of lengths.entries()) {
        words.setUint32(4 * index, bytes, !this.#bigEndian);
        text += bytes;
      }
      for (const sum of [crc, entryCrc]) sum?.update(new Uint8Array(words.buffer));
      at = next;
    }
    if (at + 4 + text !== offset + length) this.#damaged();
    const stored = await readBytes(this.#source, at, 4);
    if (new DataView(stored.buffer).getUint32(0, !this.#bigEndian) !== maskCrc(crc.finish())) this.#damaged();
    entryCrc?.update(stored);
    return { pages, textAt: at + 4 };
  }

  async #lengths(window: Window, at: number, count: number): Promise<{ lengths: number[]; next: number }> {
    const cursor = await window.cursor(at, count * MAX_VARINT_BYTES, this.#source.path);
    try {
      return { lengths: Array.from({ length: count }, () => cursor.size()), next: at + cursor.position };
    } catch {
      return this.#damaged();
    }
  }

  async *#texts(offset: number, lengths: number[], crc: Crc | undefined): AsyncGenerator<Uint8Array[]> {
    for (let from = 0, to = 0; from < lengths.length; from = to) {
      let size = lengths[to++];
      while (to < lengths.length && size + lengths[to] <= BATCH_BYTES) size += lengths[to++];
      checkLimit('itemBytes', size, `A string in ${this.#source.path}`);
      const bytes = await readBytes(this.#source, offset, size);
      crc?.update(bytes);
      offset += size;
      let at = 0;
      yield lengths.slice(from, to).map((length) => bytes.subarray(at, (at += length)));
    }
  }

  #window(): Window {
    return new Window(this.#source, 0, this.#checksum.offset + this.#checksum.length);
  }

  #damaged(): never {
    throw new ProblemError(this.#checksum.mismatch());
  }
}
