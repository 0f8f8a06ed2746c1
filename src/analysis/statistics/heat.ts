import { rowMajorStrides, type Box } from '../../core/model/box';
import type { Numbers } from '../../core/tensor/elements';
import { HEAT_MARKS } from '../../core/model/heat-marks';
import type { Margin } from '../matrix/axis-sums';

/** A part of a plane to draw. `box` is one position deep on every other axis. A vector has no `rowAxis`. */
export interface HeatRequest {
  box: Box;
  rowAxis: number | undefined;
  columnAxis: number;
  /** The most pixels wanted. */
  width: number;
  height: number;
  /** The value that is drawn as neutral. */
  centre: number;
}

export interface HeatPicture {
  box: Box;
  width: number;
  height: number;
  /** Of each pixel's finite cells, the one furthest from the centre. NaN if it has none. */
  values: Float64Array;
  /** `HEAT_MARKS` for what else a pixel's cells have. */
  marks: Uint8Array;
  /** The distance from the centre at which colours should be strongest. Outliers lie beyond it. */
  reach: number;
  /** The stats of the rows and columns in the box. Absent for a vector, and along an axis that has too many. */
  margins?: { rows?: Margin; columns?: Margin };
}

const SHOWN_SHARE = 0.99;

/** Gathers any number of cells into a picture of fixed size. No cell is passed over, so one NaN shows. */
export class HeatCounter {
  readonly #request: HeatRequest;
  readonly #picture: HeatPicture;
  readonly #distances: Float64Array;

  constructor(request: HeatRequest) {
    const { box, rowAxis, columnAxis } = request;
    const width = Math.min(request.width, box.size[columnAxis]);
    const height = rowAxis === undefined ? 1 : Math.min(request.height, box.size[rowAxis]);
    this.#request = request;
    this.#picture = {
      box,
      width,
      height,
      values: new Float64Array(width * height).fill(NaN),
      marks: new Uint8Array(width * height),
      reach: 0,
    };
    this.#distances = new Float64Array(width * height).fill(-1);
  }

  /** `sources` is 1 for each cell that has a value. */
  add(band: Box, cells: Numbers, sources: Uint8Array): void {
    const { rowAxis, columnAxis, centre } = this.#request;
    const { width, height, values, marks } = this.#picture;
    const distances = this.#distances;
    const strides = rowMajorStrides(band.size);
    const columns = this.#pixelsAlong(band, columnAxis, width, 1);
    const rows = rowAxis === undefined ? Int32Array.of(0) : this.#pixelsAlong(band, rowAxis, height, width);
    // The inner loop follows memory, whichever axis that is.
    const [outer, inner] =
      rowAxis !== undefined && strides[rowAxis] < strides[columnAxis] ? [columns, rows] : [rows, columns];
    for (let line = 0, cell = 0; line < outer.length; line++) {
      for (let place = 0; place < inner.length; place++, cell++) {
        const pixel = outer[line] + inner[place];
        const value = cells[cell];
        if (sources[cell] !== 1) marks[pixel] |= HEAT_MARKS.missing;
        else if (value - value !== 0) marks[pixel] |= Number.isNaN(value) ? HEAT_MARKS.nan : HEAT_MARKS.inf;
        else if (Math.abs(value - centre) > distances[pixel]) {
          distances[pixel] = Math.abs(value - centre);
          values[pixel] = value;
        }
      }
    }
  }

  finish(): HeatPicture {
    const away = this.#distances.filter((distance) => distance > 0).sort();
    return { ...this.#picture, reach: away.at(Math.floor(SHOWN_SHARE * (away.length - 1))) ?? 0 };
  }

  /** For each of a band's positions on an axis, what it adds to a pixel's index. */
  #pixelsAlong(band: Box, axis: number, pixels: number, step: number): Int32Array {
    const { start, size } = this.#request.box;
    const first = band.start[axis] - start[axis];
    return new Int32Array(band.size[axis]).map(
      (_, index) => step * Math.floor(((first + index) * pixels) / size[axis]),
    );
  }
}
