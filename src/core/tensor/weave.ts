// Puts slices of any shape and strides into row-major order, a band at a time.
//
// A band takes a little from every column of a transposed tensor, or from every one of many column slices, so each band
// would read most of the file. Such a tensor is first copied to a spill, in tiles that follow its storage. Those are
// row-major, so what a band takes from each is one stretch.
import type { Job } from '../io/job';
import { MAX_SKIP } from '../io/read-ahead';
import type { Spill } from '../io/spill';
import { intersect, rowMajorStrides, volume, type Box } from '../model/box';
import { bytesOf } from '../model/dtype';
import { fail, ProblemError } from '../model/problem';
import type { Slice, SliceData, Tensor } from '../model/tensor';
import { allocateElements, numericBytes, type Elements } from './elements';
import { gather, planningBytes } from './gather';
import { bandsWith, stridesLike, tilesWith, wastedOn, type Piece } from './tiling';

/** The most that is held. */
export const BAND_BYTES = 16 * 2 ** 20;
/** A spill must save reading this share of the values once more. */
const WORTH_A_SPILL = 0.25;

export class Weaver {
  readonly #tensor: Tensor;
  readonly #box: Box;
  readonly #slices: Slice[];
  readonly #max: number;
  #opened = new Map<Slice, SliceData>();
  #buffer: Elements | undefined;

  /** `slices` are those that reach into the box, in the order in which to read them. */
  constructor(tensor: Tensor, box: Box, slices: Slice[]) {
    this.#tensor = tensor;
    this.#box = box;
    this.#slices = slices;
    this.#max = Math.min(volume(box.size), Math.floor(BAND_BYTES / planningBytes(tensor.dtype)));
  }

  async open(slice: Slice): Promise<SliceData> {
    if (slice.fault) throw new ProblemError(slice.fault);
    const data = this.#opened.get(slice) ?? (await slice.open());
    this.#opened.set(slice, data);
    return data;
  }

  async *stream(job?: Pick<Job, 'step'>): AsyncGenerator<Elements> {
    const tiles = await this.#tilesToSpill();
    const spill = tiles && (await this.#tensor.openSpill?.());
    try {
      // Without room for a spill the values are the same, and only take longer.
      const slices = (spill && (await this.#copy(tiles, spill, job))) ?? this.#slices;
      for (const band of bandsWith(this.#box, slices, this.#max)) yield await this.#fill(band);
    } finally {
      await spill?.close();
    }
  }

  async #tilesToSpill(): Promise<Piece<Slice>[] | undefined> {
    const [box, slices, max] = [this.#box, this.#slices, this.#max];
    const { dtype, openSpill } = this.#tensor;
    const first = slices.at(0);
    if (!openSpill || !first || dtype === 'string' || volume(box.size) <= max) return undefined;
    const stridesOf = stridesLike(first, (await this.open(first)).strides ?? rowMajorStrides(first.size));
    const jump = MAX_SKIP / bytesOf(dtype);
    const allowed = WORTH_A_SPILL * volume(box.size);
    const bandsWaste = (most: number): boolean => wastedOn(bandsWith(box, slices, max), stridesOf, jump, most) > most;
    if (!bandsWaste(allowed)) return undefined;
    const tiles = [...tilesWith(box, slices, max, stridesOf)];
    return bandsWaste(allowed + wastedOn(tiles, stridesOf, jump)) ? tiles : undefined;
  }

  /** The tiles as slices in the spill, if it had room for all. */
  async #copy(tiles: Piece<Slice>[], spill: Spill, job?: Pick<Job, 'step'>): Promise<Slice[] | undefined> {
    const unit = bytesOf(this.#tensor.dtype);
    const copies: Slice[] = [];
    let scratch = new Uint8Array(0);
    let end = 0;
    for (const tile of tiles) {
      const bytes = numericBytes(await this.#fill(tile));
      if (!spill.append(bytes)) return undefined;
      await job?.step();
      const range = { offset: end, length: bytes.length };
      end += bytes.length;
      const read: SliceData['read'] = async function* (from, to) {
        const length = (to - from) * unit;
        if (scratch.length < length) scratch = new Uint8Array(length);
        spill.read(range.offset + from * unit, scratch.subarray(0, length));
        yield scratch.subarray(0, length);
      };
      const { start, size } = tile;
      copies.push({
        start,
        size,
        file: '',
        offset: range.offset,
        bytes: range.length,
        open: async () => ({ ...range, read }),
      });
    }
    return copies;
  }

  /** The result is valid until the next call. */
  async #fill(piece: Piece<Slice>): Promise<Elements> {
    const { dtype, name } = this.#tensor;
    const count = volume(piece.size);
    const buffer = (this.#buffer ??= allocateElements(dtype, this.#max));
    const elements = Array.isArray(buffer) ? buffer.slice(0, count) : buffer.subarray(0, count * bytesOf(dtype));
    // An open slice may hold its block in memory, so it stays open only if a later piece may need it.
    const unfinished = new Map<Slice, SliceData>();
    let copied = 0;
    for (const slice of piece.slices) {
      const part = intersect(slice, piece) ?? piece;
      const data = await this.open(slice);
      this.#opened.delete(slice);
      if (volume(part.size) < volume(slice.size)) unfinished.set(slice, data);
      await gather(dtype, { ...slice, data }, part, { ...piece, elements }, ({ size }) => (copied += volume(size)));
    }
    this.#opened = unfinished;
    if (copied !== count) fail('gap', `Some values of tensor "${name}" are missing.`);
    return elements;
  }
}
