import type { Spill } from '../io/spill';
import { intersect, offsetOf, rowMajorStrides, volume, type Box } from '../model/box';
import type { Slice, SliceData } from '../model/tensor';
import { stridedCopy } from './strided-copy';

/** The tiles of a tensor in a spill, to be read back in parts. What a part has of a tile is one row-major stretch. */
export class SpilledCopy {
  readonly #spill: Spill;
  readonly #unit: number;
  readonly #tiles: Box[] = [];
  /** For each part, where its stretch of each tile begins. */
  readonly #offsets: Map<Box, number[]>;
  #arranged: Uint8Array | undefined;

  /** The parts do not overlap, and cover every tile. An element has `unit` bytes. */
  constructor(spill: Spill, unit: number, parts: readonly Box[]) {
    this.#spill = spill;
    this.#unit = unit;
    this.#offsets = new Map(parts.map((part) => [part, []]));
  }

  /** `elements` are row-major. False if there was no room. */
  add({ start, size }: Box, elements: Uint8Array): boolean {
    const tile = { start, size };
    const shares = Array.from(this.#offsets.keys(), (part) => intersect(part, tile));
    const cut = shares.filter((share) => share !== undefined);
    let offset = this.#spill.append(cut.length > 1 ? this.#oneAfterAnother(cut, tile, elements) : elements);
    if (offset === undefined) return false;
    this.#tiles.push(tile);
    for (const [at, offsets] of [...this.#offsets.values()].entries()) {
      offsets.push(offset);
      offset += volume(shares[at]?.size ?? [0]) * this.#unit;
    }
    return true;
  }

  /** What they give is valid until any of them is read again. */
  slicesOf(part: Box): Slice[] {
    // Many copies can wait for their later parts, so none keeps a buffer.
    this.#arranged = undefined;
    const spill = this.#spill;
    let scratch = new Uint8Array(0);
    async function* stretch(offset: number, length: number): AsyncGenerator<Uint8Array> {
      if (scratch.length < length) scratch = new Uint8Array(length);
      spill.read(offset, scratch.subarray(0, length));
      yield scratch.subarray(0, length);
    }
    return (this.#offsets.get(part) ?? []).flatMap((offset, at) => {
      const box = intersect(part, this.#tiles[at]);
      if (!box) return [];
      const bytes = volume(box.size) * this.#unit;
      const read: SliceData['read'] = (from, to) => stretch(offset + from * this.#unit, (to - from) * this.#unit);
      return { ...box, file: '', offset, bytes, open: async () => ({ offset, length: bytes, read }) };
    });
  }

  close(): Promise<void> {
    return this.#spill.close();
  }

  #oneAfterAnother(shares: Box[], tile: Box, elements: Uint8Array): Uint8Array {
    if (!this.#arranged || this.#arranged.length < elements.length) this.#arranged = new Uint8Array(elements.length);
    const [data, strides] = [this.#arranged.subarray(0, elements.length), rowMajorStrides(tile.size)];
    let offset = 0;
    for (const { start, size } of shares) {
      const from = { data: elements, offset: offsetOf(start, tile.start, strides), strides };
      stridedCopy(size, this.#unit, from, { data, offset, strides: rowMajorStrides(size) });
      offset += volume(size);
    }
    return data;
  }
}
