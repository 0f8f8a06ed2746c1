import { volume } from '../model/box';
import type { Tensor } from '../model/tensor';
import { TILE_VALUES } from './computed';
import type { Numbers } from './elements';
import { TileReader } from './tile-reader';

/** Reads a tensor as a matrix: its first axis gives the rows, and all the others together the columns. */
export class RowReader {
  readonly rows: number;
  readonly columns: number;
  readonly #tiles: TileReader;
  readonly #last: number;

  /** Of rank 2 or more. */
  constructor(tensor: Tensor) {
    this.rows = tensor.shape[0];
    this.columns = volume(tensor.shape.slice(1));
    this.#tiles = new TileReader(tensor);
    this.#last = tensor.shape[tensor.shape.length - 1];
  }

  /** Valid only until it is asked again. */
  read(row = 0, rows = this.rows): Promise<Numbers> {
    const tileRows = this.columns / this.#last;
    return this.#tiles.numbers({ row: row * tileRows, rows: rows * tileRows, column: 0, columns: this.#last });
  }

  /** All of it, some whole rows at a time. */
  async *blocks(): AsyncGenerator<{ row: number; values: Numbers }> {
    const step = Math.ceil(TILE_VALUES / this.columns);
    for (let row = 0; row < this.rows && this.columns > 0; row += step)
      yield { row, values: await this.read(row, Math.min(step, this.rows - row)) };
  }
}
