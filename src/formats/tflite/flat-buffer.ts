// FlatBuffers, by range and within bounds, neither of which its own library offers. https://flatbuffers.dev/internals/
import type { Cursor } from '../../codecs/cursor';
import { Window } from '../../codecs/window';
import { indices } from '../../core/collections';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import { checkLimit, type LimitName } from '../../core/model/limits';
import { fail } from '../../core/model/problem';
import { grouped } from '../../core/text/humanize';

const WINDOW_BYTES = 8 * 1024;

export class FlatBuffer {
  readonly source: ByteSource;
  readonly #window: Window;
  /** By position. Tables share these, and they may lie far from their tables. */
  readonly #vtables = new Map<number, number[]>();
  #reads = 0;

  constructor(source: ByteSource) {
    this.source = source;
    this.#window = new Window(source, WINDOW_BYTES);
  }

  async at(offset: number, length: number): Promise<Cursor> {
    const { path, size } = this.source;
    // Tables can refer to one another any number of times.
    checkLimit('metadataValues', (this.#reads += 1 + length / 64), path);
    if (offset < 0 || offset + length > size) {
      const message = `${path} is cut short or damaged: it ends after ${grouped(size)} bytes, and its tables point to byte ${grouped(offset)}. Copy or download it again.`;
      fail('truncated', message, { file: path });
    }
    // The converter writes from the end backwards, so what is wanted next lies as often before as after.
    if (!this.#window.holds(offset, length))
      await this.#window.load(Math.max(0, offset - WINDOW_BYTES / 2), length + WINDOW_BYTES);
    return this.#window.cursor(offset, length, path);
  }

  async follow(offset: number): Promise<number> {
    return offset + (await this.at(offset, 4)).u32();
  }

  /** The table that the number at this offset points to. */
  async table(pointer: number): Promise<Table> {
    const start = await this.follow(pointer);
    const place = start - (await this.at(start, 4)).i32();
    let slots = this.#vtables.get(place);
    if (!slots) {
      const length = (await this.at(place, 2)).u16();
      const cursor = await this.at(place, length);
      slots = indices(length >> 1)
        .map(() => cursor.u16())
        .slice(2);
      this.#vtables.set(place, slots);
    }
    return new Table(this, start, slots);
  }
}

/** An absent slot is 0 or empty. */
export class Table {
  readonly #file: FlatBuffer;
  readonly #start: number;
  readonly #slots: number[];

  constructor(file: FlatBuffer, start: number, slots: number[]) {
    this.#file = file;
    this.#start = start;
    this.#slots = slots;
  }

  has(slot: number): boolean {
    return this.#slots[slot] > 0;
  }

  async unsigned(slot: number, bytes: 1 | 4 | 8): Promise<number> {
    if (!this.has(slot)) return 0;
    const cursor = await this.#file.at(this.#start + this.#slots[slot], bytes);
    return bytes === 1 ? cursor.u8() : bytes === 4 ? cursor.u32() : Number(cursor.bigU64());
  }

  /** `length` counts its elements, which are not read. */
  async vector(slot: number): Promise<ByteRange> {
    if (!this.has(slot)) return { offset: 0, length: 0 };
    const start = await this.#file.follow(this.#start + this.#slots[slot]);
    return { offset: start + 4, length: (await this.#file.at(start, 4)).u32() };
  }

  async text(slot: number): Promise<string> {
    const { offset, length } = await this.#limited(slot, 'itemBytes');
    return (await this.#file.at(offset, length)).text(length);
  }

  async shape(slot: number): Promise<number[]> {
    const { offset, length } = await this.#limited(slot, 'rank');
    const cursor = await this.#file.at(offset, 4 * length);
    return indices(length).map(() => cursor.i32());
  }

  async table(slot: number): Promise<Table | undefined> {
    return this.has(slot) ? this.#file.table(this.#start + this.#slots[slot]) : undefined;
  }

  async tables(slot: number): Promise<Table[]> {
    const { offset, length } = await this.#limited(slot, 'tensors');
    const tables: Table[] = [];
    while (tables.length < length) tables.push(await this.#file.table(offset + 4 * tables.length));
    return tables;
  }

  async #limited(slot: number, limit: LimitName): Promise<ByteRange> {
    const vector = await this.vector(slot);
    checkLimit(limit, vector.length, this.#file.source.path);
    return vector;
  }
}
