// MessagePack, one item at a time. Libraries for it want the whole file in memory. https://msgpack.org
import { Window } from '../../codecs/window';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import { fail, ProblemError } from '../../core/model/problem';
import { cutShort } from '../../core/tensor/plain-slice';
import { grouped } from '../../core/text/humanize';

const WINDOW_BYTES = 16 * 1024;

/** The items of a list or a map, and the payload of an extension, follow it. Bytes are jumped over. */
export type Item =
  | { kind: 'plain'; value: null | boolean | number | string }
  | { kind: 'list' | 'map'; count: number }
  | ({ kind: 'bytes' } & ByteRange)
  | ({ kind: 'extension'; type: number } & ByteRange);

export class MessagePack {
  readonly source: ByteSource;
  position = 0;
  readonly #window: Window;

  constructor(source: ByteSource) {
    this.source = source;
    this.#window = new Window(source, WINDOW_BYTES);
  }

  corrupt(reason: string): never {
    const file = this.source.path;
    return fail('corrupt', `${file} is damaged near byte ${grouped(this.position)}: ${reason}.`, { file });
  }

  async next(): Promise<Item> {
    const [first] = await this.#take(1);
    if (first < 0x80 || first >= 0xe0) return { kind: 'plain', value: first < 0x80 ? first : first - 256 };
    if (first < 0xa0) return { kind: first < 0x90 ? 'map' : 'list', count: first & 15 };
    if (first < 0xc0) return this.#text(first & 31);
    if (first === 0xc1) return this.corrupt('a value is of no known type');
    if (first < 0xc4) return { kind: 'plain', value: first === 0xc0 ? null : first === 0xc3 };
    if (first < 0xc7) {
      const length = await this.#length(2 ** (first - 0xc4));
      return { kind: 'bytes', offset: (this.position += length) - length, length };
    }
    if (first < 0xca) return this.#extension(await this.#length(2 ** (first - 0xc7)));
    if (first < 0xcc) {
      const view = new DataView((await this.#take(first === 0xca ? 4 : 8)).slice().buffer);
      return { kind: 'plain', value: first === 0xca ? view.getFloat32(0) : view.getFloat64(0) };
    }
    if (first < 0xd4) {
      const bytes = 2 ** (first & 3);
      const unsigned = await this.#unsigned(bytes);
      const value = first < 0xd0 ? unsigned : BigInt.asIntN(8 * bytes, unsigned);
      return { kind: 'plain', value: Number.isSafeInteger(Number(value)) ? Number(value) : String(value) };
    }
    if (first < 0xd9) return this.#extension(2 ** (first - 0xd4));
    if (first < 0xdc) return this.#text(await this.#length(2 ** (first - 0xd9)));
    return { kind: first < 0xde ? 'list' : 'map', count: await this.#length(first & 1 ? 4 : 2) };
  }

  async #take(length: number): Promise<Uint8Array> {
    if (this.position + length > this.source.size) throw new ProblemError(cutShort(this.source));
    const at = await this.#window.load(this.position, length);
    this.position += length;
    return this.#window.bytes.subarray(at, at + length);
  }

  async #unsigned(bytes: number): Promise<bigint> {
    return (await this.#take(bytes)).reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  }

  async #length(bytes: number): Promise<number> {
    return Number(await this.#unsigned(bytes));
  }

  async #text(length: number): Promise<Item> {
    checkLimit('itemBytes', length, `A text in ${this.source.path}`);
    return { kind: 'plain', value: decodeText(await this.#take(length)) };
  }

  async #extension(length: number): Promise<Item> {
    const [type] = await this.#take(1);
    return { kind: 'extension', type, offset: this.position, length };
  }
}
