import { sumOf } from '../collections';
import type { Spill } from '../io/spill';
import { intersect, offsetOf, rowMajorStrides, volume, type Box } from '../model/box';
import { bytesOf, type DType } from '../model/dtype';
import type { Slice } from '../model/tensor';
import { allocateElements, countElements, firstElements, type Elements } from './elements';
import { spillRun, type SpilledRun } from './spilled-run';
import { stridedCopy } from './strided-copy';

/** The tiles of a tensor in a spill, to be read back in parts. What a part has of a tile is one row-major stretch. */
export class SpilledCopy {
  readonly #spill: Spill;
  readonly #dtype: DType;
  readonly #tiles: (Box & { run: SpilledRun; bytes: number })[] = [];
  /** For each part, the element of each tile's run at which its stretch begins. */
  readonly #firsts: Map<Box, number[]>;
  #arranged: Elements | undefined;

  /** The parts do not overlap, and cover every tile. */
  constructor(spill: Spill, dtype: DType, parts: readonly Box[]) {
    this.#spill = spill;
    this.#dtype = dtype;
    this.#firsts = new Map(parts.map((part) => [part, []]));
  }

  /** `elements` are row-major. False if there was no room. */
  add({ start, size }: Box, elements: Elements): boolean {
    const tile = { start, size };
    const overlaps = Array.from(this.#firsts.keys(), (part) => intersect(part, tile));
    const cut = overlaps.filter((overlap) => overlap !== undefined);
    const arranged = cut.length > 1 ? this.#oneAfterAnother(cut, tile, elements) : elements;
    const run = spillRun(this.#spill, bytesOf(this.#dtype), arranged);
    if (!run) return false;
    const bytes = Array.isArray(elements) ? sumOf(elements, ({ length }) => length) : elements.length;
    this.#tiles.push({ ...tile, run, bytes });
    let first = 0;
    for (const [at, firsts] of [...this.#firsts.values()].entries()) {
      firsts.push(first);
      first += volume(overlaps[at]?.size ?? [0]);
    }
    return true;
  }

  /** What they give is valid until any of them is read again. Their offsets give only their order. */
  slicesOf(part: Box): Slice[] {
    // Many copies can wait for their later parts, so none keeps a buffer.
    this.#arranged = undefined;
    let scratch = new Uint8Array(0);
    const room = (length: number): Uint8Array =>
      (scratch = scratch.length < length ? new Uint8Array(length) : scratch).subarray(0, length);
    return (this.#firsts.get(part) ?? []).flatMap((first, at) => {
      const tile = this.#tiles[at];
      const box = intersect(part, tile);
      if (!box) return [];
      async function* read(from: number, to: number): AsyncGenerator<Elements> {
        yield tile.run(first + from, first + to, room);
      }
      const bytes = Math.round((tile.bytes / volume(tile.size)) * volume(box.size));
      return { ...box, file: '', offset: at, bytes, open: async () => ({ offset: at, length: bytes, read }) };
    });
  }

  close(): Promise<void> {
    return this.#spill.close();
  }

  #oneAfterAnother(overlaps: Box[], tile: Box, elements: Elements): Elements {
    const [dtype, count] = [this.#dtype, volume(tile.size)];
    if (!this.#arranged || countElements(dtype, this.#arranged) < count)
      this.#arranged = allocateElements(dtype, count);
    const [data, strides] = [firstElements(dtype, this.#arranged, count), rowMajorStrides(tile.size)];
    let offset = 0;
    for (const { start, size } of overlaps) {
      const from = { data: elements, offset: offsetOf(start, tile.start, strides), strides };
      stridedCopy(size, bytesOf(dtype), from, { data, offset, strides: rowMajorStrides(size) });
      offset += volume(size);
    }
    return data;
  }
}
