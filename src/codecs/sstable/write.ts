// Writes LevelDB's sorted table as a stream: https://github.com/google/leveldb/blob/main/doc/table_format.md
// Nothing is compressed, and every entry is a restart point, so keys are stored whole.
import { concatBytes } from '../../core/io/bytes';
import { bytesOfView } from '../../core/tensor/elements';
import { maskedCrc32c, startCrc, type Crc } from '../checksum';
import { maskCrc } from '../crc32c';
import { TABLE_MAGIC } from '../magics';
import { varints } from '../protobuf/write';
import { FOOTER_BYTES, TRAILER_BYTES } from './read';

/** Records share a block up to this size, as in TensorFlow's own files. A larger one has a block to itself. */
const BLOCK_BYTES = 2 ** 18;
const UNCOMPRESSED = Uint8Array.of(0);

export interface RecordSize {
  key: Uint8Array;
  /** Of the value. */
  length: number;
}

export interface TableRecord extends RecordSize {
  value: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

const words = (values: number[]): Uint8Array => bytesOfView(Uint32Array.from(values));

class Block {
  length = 0;
  lastKey: Uint8Array = new Uint8Array(0);
  readonly #restarts: number[] = [];

  /** Returns what comes before the value. */
  add({ key, length }: RecordSize): Uint8Array {
    const head = concatBytes([varints(0, key.length, length), key]);
    this.#restarts.push(this.length);
    this.length += head.length + length;
    this.lastKey = key;
    return head;
  }

  /** Returns what comes after the last value. */
  end(): Uint8Array {
    const restarts = this.#restarts.length > 0 ? this.#restarts : [0];
    const tail = words([...restarts, restarts.length]);
    this.length += tail.length;
    return tail;
  }
}

/** Where everything goes. It needs only lengths, so planning and writing share it. */
class TableLayout {
  block = new Block();
  size = 0;
  readonly #index = new Block();
  readonly #indexEntries: Uint8Array[] = [];

  /** Whether the block must end before the next record, or before the end of the table. */
  isFull(next?: RecordSize): boolean {
    return this.block.length > 0 && (!next || this.block.length + next.key.length + next.length > BLOCK_BYTES);
  }

  endBlock(): Uint8Array {
    const tail = this.block.end();
    const handle = this.#place(this.block.length);
    this.#indexEntries.push(this.#index.add({ key: this.block.lastKey, length: handle.length }), handle);
    this.block = new Block();
    return tail;
  }

  /** The empty metaindex and the index, each without its trailer, and the footer. */
  endTable(): { blocks: Uint8Array[]; footer: Uint8Array } {
    const blocks = [new Block().end(), concatBytes([...this.#indexEntries, this.#index.end()])];
    const footer = new Uint8Array(FOOTER_BYTES);
    footer.set(concatBytes(blocks.map(({ length }) => this.#place(length))));
    footer.set(
      Uint8Array.from(TABLE_MAGIC, (byte) => byte.charCodeAt(0)),
      FOOTER_BYTES - TABLE_MAGIC.length,
    );
    this.size += FOOTER_BYTES;
    return { blocks, footer };
  }

  #place(length: number): Uint8Array {
    const handle = varints(this.size, length);
    this.size += length + TRAILER_BYTES;
    return handle;
  }
}

export function tableSize(records: Iterable<RecordSize>): number {
  const layout = new TableLayout();
  for (const record of records) {
    if (layout.isFull(record)) layout.endBlock();
    layout.block.add(record);
  }
  if (layout.isFull()) layout.endBlock();
  layout.endTable();
  return layout.size;
}

/** The records' keys must ascend strictly, as unsigned bytes. */
export async function* tableBytes(records: AsyncIterable<TableRecord>): AsyncGenerator<Uint8Array> {
  const layout = new TableLayout();
  let crc: Crc = await startCrc('crc32c');
  const summed = (bytes: Uint8Array): Uint8Array => {
    crc.update(bytes);
    return bytes;
  };
  const blockEnd = (): Uint8Array =>
    concatBytes([summed(layout.endBlock()), summed(UNCOMPRESSED), words([maskCrc(crc.finish())])]);

  for await (const record of records) {
    if (layout.isFull(record)) {
      yield blockEnd();
      crc = await startCrc('crc32c');
    }
    yield summed(layout.block.add(record));
    let written = 0;
    for await (const chunk of record.value) {
      written += chunk.length;
      yield summed(chunk);
    }
    if (written !== record.length) throw new Error(`A table record of ${record.length} bytes came to ${written}`);
  }
  if (layout.isFull()) yield blockEnd();
  const { blocks, footer } = layout.endTable();
  for (const block of blocks)
    yield concatBytes([block, UNCOMPRESSED, words([await maskedCrc32c(block, UNCOMPRESSED)])]);
  yield footer;
}
