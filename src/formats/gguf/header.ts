// The keys and the tensor list at the start of a file: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
import { Window } from '../../codecs/window';
import { checkedShape, type Shape } from '../../core/model/box';
import { checkRange, type ByteSource } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import type { StoredValue } from '../../core/model/checkpoint';
import { checkLimit } from '../../core/model/limits';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { grouped } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';

/** Nothing gives the header's length, so it is read in steps. */
const STEP_BYTES = 64 * 1024;
const STRING = 8;
const ARRAY = 9;

type Scalar = [bytes: number, read: (view: DataView, at: number, little: boolean) => MetadataValue];

const SCALARS = new Map<number, Scalar>([
  [0, [1, (view, at) => view.getUint8(at)]],
  [1, [1, (view, at) => view.getInt8(at)]],
  [2, [2, (view, at, little) => view.getUint16(at, little)]],
  [3, [2, (view, at, little) => view.getInt16(at, little)]],
  [4, [4, (view, at, little) => view.getUint32(at, little)]],
  [5, [4, (view, at, little) => view.getInt32(at, little)]],
  [6, [4, (view, at, little) => view.getFloat32(at, little)]],
  [7, [1, (view, at) => view.getUint8(at) !== 0]],
  [10, [8, (view, at, little) => String(view.getBigUint64(at, little))]],
  [11, [8, (view, at, little) => String(view.getBigInt64(at, little))]],
  [12, [8, (view, at, little) => view.getFloat64(at, little)]],
]);

export interface TensorInfo {
  name: string;
  /** Row-major, which is the reverse of the file's order. */
  shape: Shape;
  type: number;
  /** From the start of the data. */
  offset: number;
}

export interface Header {
  version: number;
  bigEndian: boolean;
  metadata: Metadata;
  storedMetadata: Map<string, StoredValue>;
  tensors: TensorInfo[];
  /** Without the padding that follows it. */
  length: number;
}

export function readHeader(source: ByteSource): Promise<Header> {
  return new HeaderReader(source).header();
}

function storedValue(source: ByteSource, type: number, offset: number, size: number): StoredValue {
  return { type, size, bytes: () => source.stream(offset, size) };
}

class HeaderReader {
  readonly #window: Window;
  readonly #path: string;
  #view: DataView = new DataView(new ArrayBuffer(0));
  #position = 0;
  #little = true;
  #version = 0;
  #values = 0;

  constructor(source: ByteSource) {
    this.#window = new Window(source, STEP_BYTES);
    this.#path = source.path;
  }

  async header(): Promise<Header> {
    await this.#start();
    const tensorCount = await this.#count();
    const keyCount = await this.#count();
    checkLimit('tensors', tensorCount, this.#path);
    this.#expectValues(keyCount);
    const keys = new Map<string, MetadataValue>();
    const storedMetadata = new Map<string, StoredValue>();
    for (let index = 0; index < keyCount; index++) {
      const key = await this.#text();
      if (keys.has(key)) this.#corrupt(`it has the key "${key}" twice`);
      const [type, start] = [await this.#u32(), this.#position];
      keys.set(key, await this.#value(type, 0));
      storedMetadata.set(key, storedValue(this.#window.source, type, start, this.#position - start));
    }
    const tensors: TensorInfo[] = [];
    while (tensors.length < tensorCount) tensors.push(await this.#tensor());
    const metadata = Object.fromEntries(keys);
    return {
      version: this.#version,
      bigEndian: !this.#little,
      metadata,
      storedMetadata,
      tensors,
      length: this.#position,
    };
  }

  async #start(): Promise<void> {
    const at = await this.#take(8);
    if (this.#view.getUint32(at) !== 0x47475546) this.#corrupt('it does not begin with "GGUF"');
    this.#little = this.#view.getUint16(at + 4) !== 0;
    this.#version = this.#view.getUint32(at + 4, this.#little);
    if (this.#version < 1 || this.#version > 3) {
      const message = `${this.#path} says that it is GGUF version ${this.#version}, but only 1 to 3 are known.`;
      fail('unsupported', message, { file: this.#path });
    }
  }

  async #tensor(): Promise<TensorInfo> {
    const name = await this.#text();
    const subject = `Tensor "${name}" of ${this.#path}`;
    const rank = await this.#u32();
    checkLimit('rank', rank, subject);
    const shape: number[] = [];
    while (shape.length < rank) shape.unshift(await this.#count());
    return { name, shape: checkedShape(shape, subject), type: await this.#u32(), offset: await this.#u64() };
  }

  async #value(type: number, depth: number): Promise<MetadataValue> {
    if (type === STRING) return this.#text();
    if (type !== ARRAY) return (await this.#scalars(type, 1))[0];
    checkLimit('nesting', depth + 1, `The metadata of ${this.#path}`);
    const itemType = await this.#u32();
    const count = await this.#count();
    this.#expectValues(count);
    if (itemType !== STRING && itemType !== ARRAY) return this.#scalars(itemType, count);
    const items: MetadataValue[] = [];
    while (items.length < count) items.push(await (itemType === STRING ? this.#text() : this.#value(ARRAY, depth + 1)));
    return items;
  }

  async #scalars(type: number, count: number): Promise<MetadataValue[]> {
    const [bytes, read] = SCALARS.get(type) ?? this.#corrupt(`a value has the unknown type ${type}`);
    const at = await this.#take(count * bytes);
    return Array.from({ length: count }, (_, index) => read(this.#view, at + index * bytes, this.#little));
  }

  async #text(): Promise<string> {
    const length = await this.#count();
    const at = await this.#take(length);
    return decodeText(this.#window.bytes.subarray(at, at + length));
  }

  /** Version 1 has 32-bit counts, lengths and dimensions. */
  #count(): Promise<number> {
    return this.#version === 1 ? this.#u32() : this.#u64();
  }

  async #u32(): Promise<number> {
    const at = await this.#take(4);
    return this.#view.getUint32(at, this.#little);
  }

  async #u64(): Promise<number> {
    const at = await this.#take(8);
    const value = Number(this.#view.getBigUint64(at, this.#little));
    return Number.isSafeInteger(value) ? value : this.#corrupt('a length or an offset is impossible');
  }

  /** Moves past `length` bytes, and returns where they begin in the view, which this may replace. */
  async #take(length: number): Promise<number> {
    const window = this.#window;
    const start = this.#position;
    this.#position += length;
    if (this.#position > window.end) {
      checkRange(window.source, start, length);
      checkLimit('headerBytes', this.#position, this.#path);
      await window.load(start, length);
      this.#view = new DataView(window.bytes.buffer, window.bytes.byteOffset, window.bytes.length);
    }
    return start - window.start;
  }

  #expectValues(count: number): void {
    checkLimit('metadataValues', (this.#values += count), this.#path);
  }

  #corrupt(reason: string): never {
    const message = `The header of ${this.#path} is damaged before byte ${grouped(this.#position)}: ${reason}. Copy or download the file again.`;
    return fail('corrupt', message, { file: this.#path, offset: this.#position });
  }
}
