// LevelDB's sorted table, which TensorFlow uses for V1 checkpoints and V2 indexes:
// https://github.com/google/leveldb/blob/main/doc/table_format.md
import { snappyUncompressor } from 'hysnappy';
import { memorySource, readBytes, subSource, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { compareBytes, concatBytes, hasMagic, uint32At } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import type { Region } from '../../core/model/file-layout';
import { counted, grouped } from '../../core/text/humanize';
import { error, fail, ProblemError, type Problem } from '../../core/model/problem';
import { firstIndex } from '../../core/search';
import { maskedCrc32c, type StoredChecksum } from '../checksum';
import { maskCrc } from '../crc32c';
import { Cursor } from '../cursor';
import { TABLE_MAGIC } from '../magics';
import { Window } from '../window';

export const FOOTER_BYTES = 48;
/** After each block: a compression byte and a checksum. */
export const TRAILER_BYTES = 5;
/** Blocks up to this size are held and checked whole. Larger ones are one huge value, which is streamed. */
const HELD_BLOCK_BYTES = 2 ** 20;

/** How far from the end a misplaced footer is looked for. */
const SEARCHED_BYTES = 2 ** 14;

/** `offset` and `length` give the value, within its block's `contents`. */
export interface TableEntry extends ByteRange {
  key: Uint8Array;
}

export interface TableBlock {
  /** As stored in the file, without the trailer. */
  stored: ByteRange;
  compressed: boolean;
  contents: ByteSource;
  /** For `contents`. A held block has been checked already. */
  checksum: StoredChecksum;
  entries: TableEntry[];
}

export class SsTable {
  readonly source: ByteSource;
  /** The data blocks. Each key is at least its block's last, and less than the next block's first. */
  readonly index: readonly TableEntry[];
  readonly regions: Region[];
  /** All that the footer and the index account for. */
  readonly claimed: ByteRange[];
  #recent: { number: number; block: Promise<TableBlock> } | undefined;

  private constructor(source: ByteSource, index: TableEntry[], regions: Region[], metaIndex: ByteRange) {
    this.source = source;
    this.index = index;
    this.regions = regions;
    const blocks = [...index, metaIndex].map(({ offset, length }) => ({ offset, length: length + TRAILER_BYTES }));
    this.claimed = [...blocks, ...regions];
  }

  static async open(source: ByteSource): Promise<SsTable> {
    const { path, size } = source;
    const footer = size < FOOTER_BYTES ? undefined : await readBytes(source, size - FOOTER_BYTES, FOOTER_BYTES);
    if (!footer || !hasMagic(footer, TABLE_MAGIC, FOOTER_BYTES - TABLE_MAGIC.length)) {
      await refuseTrailingBytes(source);
      const message =
        `${path} begins like a TensorFlow checkpoint but has no footer, so its index and checksums are lost. ` +
        'It is probably cut short: copy or download it again.';
      fail('truncated', message, { file: path });
    }
    const cursor = new Cursor(footer, `The footer of ${path}`);
    const metaIndex = readHandle(cursor);
    const handle = readHandle(cursor);
    checkLimit('headerBytes', handle.length, path);
    const block = await readBlock(source, handle, Infinity);
    if (!block.checksum.valid) throw new ProblemError(badChecksum(path, 'index', handle));
    const contents = await readBytes(block.contents, 0, block.contents.size);
    const index = block.entries.map(({ key, offset }) => ({
      key,
      ...readHandle(new Cursor(contents, `The index of ${path}`, offset)),
    }));
    return new SsTable(
      source,
      index,
      [
        { kind: 'header', label: 'table index', offset: handle.offset, length: handle.length + TRAILER_BYTES },
        { kind: 'header', label: 'footer', offset: size - FOOTER_BYTES, length: FOOTER_BYTES },
      ],
      metaIndex,
    );
  }

  /** The number of the only block that can hold a key, or `index.length` if none can. */
  blockFor(key: Uint8Array): number {
    return firstIndex(this.index.length, (number) => compareBytes(this.index[number].key, key) >= 0);
  }

  block(number: number): Promise<TableBlock> {
    if (this.#recent?.number !== number) {
      this.#recent = { number, block: readBlock(this.source, this.index[number], HELD_BLOCK_BYTES) };
    }
    return this.#recent.block;
  }
}

/** A table is read from its end, so anything that was appended hides it. */
async function refuseTrailingBytes(source: ByteSource): Promise<void> {
  const start = Math.max(0, source.size - SEARCHED_BYTES);
  const tail = await readBytes(source, start, source.size - start);
  const at = tail.findLastIndex((_, index) => hasMagic(tail, TABLE_MAGIC, index));
  if (at < 0 || start + at + TABLE_MAGIC.length < FOOTER_BYTES) return;
  const [file, offset] = [source.path, start + at + TABLE_MAGIC.length];
  const message = `${file} has ${counted(source.size - offset, 'byte')} after its footer, so TensorFlow cannot read it. Cut a copy to its first ${grouped(offset)} bytes.`;
  fail('unclaimed-bytes', message, { file, offset });
}

export function findEntry({ entries }: TableBlock, key: Uint8Array): TableEntry | undefined {
  const entry = entries.at(firstIndex(entries.length, (index) => compareBytes(entries[index].key, key) >= 0));
  return entry && compareBytes(entry.key, key) === 0 ? entry : undefined;
}

function readHandle(cursor: Cursor): ByteRange {
  return { offset: cursor.size(), length: cursor.size() };
}

function badChecksum(path: string, what: string, { offset, length }: ByteRange): Problem {
  const message = `${path} is damaged: the ${what} at byte ${grouped(offset)} fails its CRC32C checksum. Restore the file from a copy.`;
  return error('bad-checksum', message, { file: path, offset, length });
}

async function readBlock(source: ByteSource, stored: ByteRange, maxHeld: number): Promise<TableBlock> {
  const { path } = source;
  const { length } = stored;
  const subject = `The block at byte ${grouped(stored.offset)} of ${path}`;
  let whole = subSource(source, { offset: stored.offset, length: length + TRAILER_BYTES });
  let held = length <= maxHeld ? await readBytes(whole, 0, whole.size) : undefined;
  const trailer = held?.subarray(length) ?? (await readBytes(whole, length, TRAILER_BYTES));
  const compressed = trailer[0] === 1;
  if (compressed && !held) {
    checkLimit('itemBytes', length, subject);
    held = await readBytes(whole, 0, whole.size);
  }
  const expected = uint32At(trailer, 1);
  const checksum: StoredChecksum = {
    kind: 'crc32c',
    offset: 0,
    length: length + 1,
    matches: (crc) => maskCrc(crc) === expected,
    mismatch: () => badChecksum(path, 'block', stored),
    valid: held && (await maskedCrc32c(held.subarray(0, length + 1))) === expected,
  };
  try {
    if (trailer[0] > 1) fail('unsupported', `${subject} uses the unknown compression ${trailer[0]}.`, { file: path });
    if (held) whole = memorySource(path, compressed ? inflate(held.subarray(0, length), subject) : held);
    const entries = await readEntries(whole, compressed ? whole.size : length, subject);
    return { stored, compressed, contents: whole, checksum, entries };
  } catch (thrown) {
    // Whatever else looks wrong in such a block, the checksum names the cause.
    throw checksum.valid === false ? new ProblemError(checksum.mismatch()) : thrown;
  }
}

function inflate(compressed: Uint8Array, subject: string): Uint8Array {
  const cursor = new Cursor(compressed, subject);
  const size = cursor.size();
  checkLimit('itemBytes', size, subject);
  checkLimit('snappyRatio', size / compressed.length, subject);
  try {
    // A new instance each time, as WebAssembly memory never shrinks.
    return snappyUncompressor()(compressed, size);
  } catch {
    return cursor.corrupt('it is not valid Snappy data');
  }
}

/** Reads the entries' keys, and jumps over their values. */
async function readEntries(contents: ByteSource, length: number, subject: string): Promise<TableEntry[]> {
  const tail = new Cursor(length < 4 ? new Uint8Array(0) : await readBytes(contents, length - 4, 4), subject);
  const end = length - 4 * (tail.u32() + 1);
  if (end < 0) tail.corrupt('it has more restart points than bytes');
  const window = new Window(contents, 4096, end);
  const entries: TableEntry[] = [];
  let key: Uint8Array = new Uint8Array(0);
  let keyBytes = 0;
  for (let position = 0; position < end;) {
    const head = await window.cursor(position, 30, subject);
    const [shared, fresh, valueLength] = [head.size(), head.size(), head.size()];
    const offset = position + head.position + fresh;
    if (shared > key.length || offset + valueLength > end) head.corrupt('an entry does not fit in it');
    checkLimit('headerBytes', (keyBytes += shared + fresh), subject);
    key = concatBytes([key.subarray(0, shared), (await window.cursor(offset - fresh, fresh, subject)).take(fresh)]);
    entries.push({ key, offset, length: valueLength });
    position = offset + valueLength;
  }
  return entries;
}
