// The sums of the magnitudes along a tensor's rows and columns, taken as its slices stream by in whatever order they are stored.
import { volume, type Box, type Shape } from '../../core/model/box';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { toNumbers } from '../../core/tensor/elements';
import { isKernelFloat, KERNEL_FLOATS, type Kernels } from '../../kernels/kernels';
import type { Observer } from './accumulator';

/** A longer axis has no sums. The kernel has room for this many. */
const MAX_CHANNELS = 2 ** 20;

/** A slice's stored values as a matrix, whose row numbers start again after `rows`. */
interface Walk {
  /** The sums that its rows and its columns belong to. Absent where they are not wanted. */
  rowSums?: Float64Array;
  columnSums?: Float64Array;
  rows: number;
  width: number;
  /** How many values have gone by. */
  position: number;
  /** Where its sums are so far, if not in the arrays. */
  kernels?: Kernels;
}

export class MagnitudeSums implements Observer {
  /** For each index along axis 0 and, in a matrix, along axis 1. Only their ratios have a meaning. */
  readonly sums: (Float64Array | undefined)[];
  readonly #dtype: DType;
  #walk: Walk | undefined;

  constructor(dtype: DType, shape: Shape) {
    this.#dtype = dtype;
    this.sums = shape
      .slice(0, shape.length === 2 ? 2 : 1)
      .map((length) => (length <= MAX_CHANNELS ? new Float64Array(length) : undefined));
  }

  static suits(dtype: DType, shape: Shape): boolean {
    return kindOf(dtype) === 'float' && shape.length > 1 && shape[0] > 1 && volume(shape) > shape[0];
  }

  /** `order` has the axes from the outermost in storage to the innermost. The first `position` values are passed over. */
  startSlice({ start, size }: Box, order: number[], position = 0): void {
    this.collect();
    const sumsOf = (axis: number): Float64Array | undefined =>
      this.sums.at(axis)?.subarray(start[axis], start[axis] + size[axis]);
    const place = Math.min(order.indexOf(0), order.length - 2);
    const rowSums = sumsOf(order[place]);
    const columnSums = place === order.length - 2 ? sumsOf(order[place + 1]) : undefined;
    const width = volume(order.slice(place + 1).map((axis) => size[axis]));
    this.#walk = { rowSums, columnSums, rows: rowSums?.length ?? 1, width, position };
  }

  add(elements: Uint8Array, kernels?: Kernels): void {
    const walk = this.#walk;
    if (!walk) return;
    if (!kernels || !isKernelFloat(this.#dtype)) return addPlainly(walk, toNumbers(this.#dtype, elements));
    const type = KERNEL_FLOATS.indexOf(this.#dtype);
    const { rows, width, columnSums, position } = walk;
    if (!walk.kernels) {
      walk.kernels = kernels;
      kernels.rowSums.fill(0, 0, rows);
      kernels.columnSums.fill(0, 0, columnSums?.length ?? 0);
    }
    const unit = bytesOf(this.#dtype);
    const start = (elements.byteOffset - kernels.input.byteOffset) / unit;
    const count = elements.length / unit;
    const row = Math.floor(position / width) % rows;
    kernels.run.sumRowsAndColumns(
      type,
      start,
      start + count,
      row,
      rows,
      position % width,
      width,
      columnSums !== undefined,
    );
    walk.position += count;
  }

  /** Takes what is in the kernels into `sums`. Call it before they go to another tensor. */
  collect(): void {
    const walk = this.#walk;
    if (!walk?.kernels) return;
    if (walk.rowSums) addTo(walk.rowSums, walk.kernels.rowSums);
    if (walk.columnSums) addTo(walk.columnSums, walk.kernels.columnSums);
    walk.kernels = undefined;
  }

  /** Adds the sums of another part of the same tensor. */
  merge(other: MagnitudeSums['sums']): void {
    for (const [axis, more] of other.entries()) if (more && this.sums[axis]) addTo(this.sums[axis], more);
  }
}

function addTo(sums: Float64Array, more: Float32Array | Float64Array): void {
  for (let at = 0; at < sums.length; at++) sums[at] += more[at];
}

function addPlainly(walk: Walk, values: Float32Array | Float64Array): void {
  const { rowSums, columnSums, rows, width } = walk;
  for (let at = 0; at < values.length;) {
    const row = Math.floor(walk.position / width) % rows;
    let column = walk.position % width;
    const end = Math.min(values.length, at + width - column);
    walk.position += end - at;
    let sum = 0;
    for (; at < end; at++, column++) {
      const magnitude = Math.abs(values[at]);
      sum += magnitude;
      if (columnSums) columnSums[column] += magnitude;
    }
    if (rowSums) rowSums[row] += sum;
  }
}
