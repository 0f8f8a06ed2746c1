import { damagedSlice } from '../../codecs/damage';
import { badIndexes, readIndexes, sparseSlice, type Positions } from '../../codecs/sparse/dense';
import { volume, type Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import type { Slice } from '../../core/model/tensor';

const ROWS_A_READ = 2 ** 14;

export interface DenseArray {
  dtype: DType;
  slice: Slice;
}

function countOf({ slice }: DenseArray): number {
  return volume(slice.size);
}

function read({ dtype, slice }: DenseArray, start: number, end: number): Promise<Float64Array> {
  return readIndexes(dtype, slice, start, end);
}

function misshapen(shape: Shape, { slice: { file, bytes } }: DenseArray): Slice {
  return damagedSlice(file, shape, bytes, 'the parts of a sparse array do not fit its shape');
}

/** Some whole rows, and their numbers. */
export function rowSparseSlice(shape: Shape, [values, rows]: DenseArray[]): Slice {
  const entries = countOf(rows);
  const run = volume(shape.slice(1));
  if (countOf(values) !== entries * run) return misshapen(shape, values);
  const positions: Positions = async (start, end) => (await read(rows, start, end)).map((row) => row * run);
  return sparseSlice({
    dtype: values.dtype,
    shape,
    entries,
    run,
    values: values.slice,
    indexes: [rows.slice],
    positions,
  });
}

/** Single values, the entry at which each row starts, and each value's column. */
export function csrSlice(shape: Shape, [values, starts, columns]: DenseArray[]): Slice {
  const entries = countOf(columns);
  const [height, width] = shape;
  const { file } = values.slice;
  if (shape.length !== 2 || countOf(values) !== entries || (entries > 0 && countOf(starts) !== height + 1)) {
    return misshapen(shape, values);
  }
  /** For the entry at which a call stopped, the row from which to go on. */
  const resumeAt = new Map([[0, 0]]);
  const positions: Positions = async (start, end) => {
    const found = await read(columns, start, end);
    if (found.some((column) => column < 0 || column >= width)) badIndexes(file);
    let row = resumeAt.get(start) ?? 0;
    for (let entry = start; entry < end;) {
      if (row >= height) badIndexes(file);
      const bounds = await read(starts, row, Math.min(height, row + ROWS_A_READ) + 1);
      for (let i = 1; i < bounds.length && entry < end; i++) {
        const ordered = bounds[i - 1] >= 0 && bounds[i - 1] <= Math.min(entry, bounds[i]) && bounds[i] <= entries;
        if (!ordered) badIndexes(file);
        for (; entry < Math.min(end, bounds[i]); entry++) found[entry - start] += row * width;
        if (entry < end) row++;
      }
    }
    resumeAt.set(end, row);
    return found;
  };
  const indexes = [starts.slice, columns.slice];
  return sparseSlice({ dtype: values.dtype, shape, entries, run: 1, values: values.slice, indexes, positions });
}
