// Puts slices of any shape and strides into row-major order, a band at a time.
//
// A band takes a little from every column of a transposed tensor, or from every one of many column slices, so each band
// would read most of the file. Such a tensor is first copied to a spill, in tiles that follow its storage. Those are
// row-major, so what a band takes from each is one stretch.
import type { Job } from '../io/job';
import { MAX_SKIP } from '../io/read-ahead';
import type { OpenSpill } from '../io/spill';
import { intersect, rowMajorStrides, volume, type Box } from '../model/box';
import type { Slice } from '../model/tensor';
import type { BoxReader } from './box-reader';
import { allocateElements, firstElements, type Elements } from './elements';
import { heldBytes, meanBytes } from './gather';
import { SpilledCopy } from './spilled-copy';
import { BAND_BYTES, bandsWith, stridesLike, tilesWith, wastedOn, type Piece, type StridesOf } from './tiling';

/** A spill is used only if it saves reading at least this fraction of the tensor. */
const WORTH_A_SPILL = 0.25;

type Stepper = Pick<Job, 'step'>;

export class RowMajorBands {
  readonly #reader: BoxReader;
  readonly #box: Box;
  readonly #slices: readonly Slice[];
  readonly #max: number;
  #buffer: Elements | undefined;

  /** `slices` are those that reach into the box, in the order in which to read them. */
  constructor(reader: BoxReader, box: Box, slices: readonly Slice[]) {
    this.#reader = reader;
    this.#box = box;
    this.#slices = slices;
    this.#max = Math.min(volume(box.size), Math.ceil(BAND_BYTES / heldBytes(reader.tensor.dtype, slices)));
  }

  async *stream(job?: Stepper): AsyncGenerator<Elements> {
    const copy = await this.copyForBands(job);
    try {
      const slices = copy?.slicesOf(this.#box) ?? this.#slices;
      for (const band of bandsWith(this.#box, slices, this.#max)) yield await this.#fill(band);
    } finally {
      await copy?.close();
    }
  }

  /** A copy whose one part is the box, if that saves reading. Without room for it the values only take longer. */
  async copyForBands(job?: Stepper): Promise<SpilledCopy | undefined> {
    const [box, slices, max] = [this.#box, this.#slices, this.#max];
    const { openSpill } = this.#reader.tensor;
    const storage = openSpill && volume(box.size) > max && (await this.#storage());
    if (!storage) return undefined;
    const { stridesOf, jump } = storage;
    const allowed = WORTH_A_SPILL * volume(box.size);
    const bandsWaste = (most: number): boolean => wastedOn(bandsWith(box, slices, max), stridesOf, jump, most) > most;
    if (!bandsWaste(allowed)) return undefined;
    const tiles = [...tilesWith(box, slices, max, stridesOf)];
    return bandsWaste(allowed + wastedOn(tiles, stridesOf, jump))
      ? this.#copy(tiles, [box], openSpill, job)
      : undefined;
  }

  /** A copy in these parts, if reading the first by itself takes more than twice its size. */
  async copyInParts(parts: readonly Box[], openSpill: OpenSpill, job: Stepper): Promise<SpilledCopy | undefined> {
    const storage = await this.#storage();
    if (!storage) return undefined;
    const { stridesOf, jump } = storage;
    const first = { ...parts[0], slices: this.#slices.filter((slice) => intersect(slice, parts[0])) };
    // One jump only leads to the part.
    if (wastedOn([first], stridesOf, jump) <= jump + volume(first.size)) return undefined;
    return this.#copy([...tilesWith(this.#box, this.#slices, this.#max, stridesOf)], parts, openSpill, job);
  }

  /** How the slices are stored, and how many elements a jump through one costs. */
  async #storage(): Promise<{ stridesOf: StridesOf; jump: number } | undefined> {
    const first = this.#slices.at(0);
    if (!first || first.fault) return undefined;
    const { strides = rowMajorStrides(first.size) } = await this.#reader.open(first);
    return {
      stridesOf: stridesLike(first, strides),
      jump: MAX_SKIP / meanBytes(this.#reader.tensor.dtype, this.#slices),
    };
  }

  async #copy(
    tiles: Piece<Slice>[],
    parts: readonly Box[],
    openSpill: OpenSpill,
    job?: Stepper,
  ): Promise<SpilledCopy | undefined> {
    const spill = await openSpill();
    if (!spill) return undefined;
    const copy = new SpilledCopy(spill, this.#reader.tensor.dtype, parts);
    let copied = 0;
    try {
      for (; copied < tiles.length && copy.add(tiles[copied], await this.#fill(tiles[copied])); copied++)
        await job?.step();
    } finally {
      if (copied < tiles.length) await copy.close();
    }
    return copied < tiles.length ? undefined : copy;
  }

  /** The result is valid until the next call. */
  async #fill(piece: Piece<Slice>): Promise<Elements> {
    const { dtype } = this.#reader.tensor;
    const elements = firstElements(dtype, (this.#buffer ??= allocateElements(dtype, this.#max)), volume(piece.size));
    await this.#reader.fill({ ...piece, elements }, piece.slices);
    return elements;
  }
}
