// Where strings of variable length lie. An element only names one.
import { roundUp } from '../../../core/io/bytes';
import type { Fields, Hdf5File } from './file';

const MAX_CACHED_BYTES = 2 ** 24;

export class GlobalHeap {
  readonly #file: Hdf5File;
  /** By address, each collection's objects by their index. */
  readonly #collections = new Map<number, Map<number, Uint8Array>>();
  #cachedBytes = 0;

  constructor(file: Hdf5File) {
    this.#file = file;
  }

  /** The string that the next element names. It stays valid. */
  async string(elements: Fields): Promise<Uint8Array> {
    const [length, address, index] = [elements.u32(), elements.address(), elements.u32()];
    if (length === 0) return new Uint8Array(0);
    const bytes = (this.#collections.get(address) ?? (await this.#read(address))).get(index);
    return bytes?.length === length ? bytes : this.#file.corrupt('a string is not in its heap');
  }

  async #read(address: number): Promise<Map<number, Uint8Array>> {
    // Strings are values, of which there may be any amount.
    const file = this.#file.anew();
    const headBytes = roundUp(8 + file.superblock.lengthBytes, 8);
    const head = await file.read(address, headBytes, 'GCOL');
    head.version(1, 1, 'a heap');
    head.skip(3);
    const collection = await file.read(address, head.length());
    collection.skip(headBytes);
    const objects = new Map<number, Uint8Array>();
    while (collection.remaining >= headBytes) {
      const object = collection.part(headBytes);
      const index = object.u16();
      if (index === 0) break;
      object.skip(6);
      const length = object.length();
      objects.set(index, collection.take(length));
      collection.skip(Math.min(roundUp(length, 8) - length, collection.remaining));
    }
    if (this.#cachedBytes > MAX_CACHED_BYTES) {
      this.#collections.clear();
      this.#cachedBytes = 0;
    }
    this.#cachedBytes += collection.bytes.length;
    this.#collections.set(address, objects);
    return objects;
  }
}
