import { boxesOfRange, volume, wholeBox, type Box, type Shape } from '../model/box';
import { nextTurn } from '../io/turn';
import { bytesOf } from '../model/dtype';
import type { Slice, Tensor } from '../model/tensor';
import { BoxReader } from './box-reader';
import { TILE_VALUES, type Tile } from './computed';
import { toNumbers, viewAs, type Numbers } from './elements';
import { inFileOrder, isStoredRowMajor } from './read-tensor';
import type { SpilledCopy } from './spilled-copy';
import { BAND_BYTES } from './tiling';
import { RowMajorBands } from './row-major-bands';

/** Small tiles, such as those of scales, come out of one read of this size. */
const WINDOW_BYTES = 64 * 1024;

/** The plan for reading many rows in order. */
interface Pass {
  windowBytes: number;
  slices: readonly Slice[];
  copy?: SpilledCopy;
}

/** If rows are scattered through the file, each window reads all of it. Windows are then large, or come from a spill. */
async function startPass(tensor: Tensor): Promise<Pass> {
  const { shape, slices } = tensor;
  if (slices.some(({ fault }) => fault) || (await isStoredRowMajor(tensor)))
    return { windowBytes: WINDOW_BYTES, slices };
  const box = wholeBox(shape);
  const copy = await new RowMajorBands(new BoxReader(tensor), box, inFileOrder(slices)).copyForBands({
    step: nextTurn,
  });
  return { windowBytes: BAND_BYTES, slices: copy?.slicesOf(box) ?? slices, copy };
}

/** Caches a window of a `BoxReader`, for the small tiles that a computation asks of its source. A tile is valid until the next. */
export class TileReader {
  readonly #tensor: Tensor;
  readonly #width: number;
  readonly #boxes: BoxReader;
  #buffer = new Uint8Array(0);
  #window: Tile | undefined;
  #numbers: Numbers | undefined;
  /** Set once it is clear that many rows will be read. */
  #pass: Pass | undefined;

  constructor(tensor: Tensor) {
    this.#tensor = tensor;
    this.#boxes = new BoxReader(tensor);
    this.#width = tensor.shape.at(-1) ?? 1;
  }

  async bytes(tile: Tile): Promise<Uint8Array> {
    const unit = bytesOf(this.#tensor.dtype);
    const first = await this.#load(tile);
    return this.#buffer.subarray(first * unit, (first + tile.rows * tile.columns) * unit);
  }

  async words(tile: Tile): Promise<Int32Array> {
    return viewAs(Int32Array, await this.bytes(tile));
  }

  /** Without a tile, all of a small tensor. */
  async numbers(tile = this.#whole): Promise<Numbers> {
    const { dtype } = this.#tensor;
    const first = await this.#load(tile);
    const { rows, columns } = this.#window ?? tile;
    this.#numbers ??= toNumbers(dtype, this.#buffer.subarray(0, rows * columns * bytesOf(dtype)));
    return this.#numbers.subarray(first, first + tile.rows * tile.columns);
  }

  get #whole(): Tile {
    return { row: 0, rows: volume(this.#tensor.shape.slice(0, -1)), column: 0, columns: this.#width };
  }

  /** Gives the position of the tile's first element in the buffer. */
  async #load(tile: Tile): Promise<number> {
    const { row, rows, column, columns } = tile;
    const held = this.#window;
    if (held?.column === column && held.columns === columns && row >= held.row && row + rows <= held.row + held.rows)
      return (row - held.row) * columns;
    const { dtype, shape } = this.#tensor;
    const hasWholeRows = columns === this.#width;
    if (hasWholeRows && (held || 2 * rows * columns >= TILE_VALUES)) this.#pass ??= await startPass(this.#tensor);
    const ahead = hasWholeRows ? Math.floor((this.#pass?.windowBytes ?? WINDOW_BYTES) / (columns * bytesOf(dtype))) : 0;
    const window = { ...tile, rows: Math.max(rows, Math.min(ahead, this.#whole.rows - row)) };
    const length = window.rows * columns * bytesOf(dtype);
    if (this.#buffer.length < length) this.#buffer = new Uint8Array(length);
    this.#window = this.#numbers = undefined;
    let filled = 0;
    for (const box of boxesOf(window, shape)) {
      const elements = this.#buffer.subarray(filled, (filled += volume(box.size) * bytesOf(dtype)));
      await this.#boxes.fill({ ...box, elements }, (this.#pass ?? this.#tensor).slices);
    }
    this.#window = window;
    if (this.#pass?.copy && row + window.rows === this.#whole.rows) {
      await this.#pass.copy.close();
      this.#pass = undefined;
    }
    return 0;
  }
}

/** The boxes that make up a tile, in order. */
function* boxesOf({ row, rows, column, columns }: Tile, shape: Shape): Generator<Box> {
  if (shape.length === 0) return yield { start: [], size: [] };
  for (const { start, size } of boxesOfRange(wholeBox(shape.slice(0, -1)), row, row + rows))
    yield { start: [...start, column], size: [...size, columns] };
}
