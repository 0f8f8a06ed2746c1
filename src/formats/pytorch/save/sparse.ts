// PyTorch's sparse layouts, as the dense tensors that they stand for: https://pytorch.org/docs/stable/sparse.html
import { damagedSlice } from '../../../codecs/damage';
import { badIndexes, readIndexes, sparseSlice, type SparseArray } from '../../../codecs/sparse/dense';
import { memorySource } from '../../../core/io/byte-source';
import { sameShape, volume, type Shape } from '../../../core/model/box';
import { bytesOf } from '../../../core/model/dtype';
import { checkLimit } from '../../../core/model/limits';
import { ProblemError } from '../../../core/model/problem';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { firstIndex } from '../../../core/search';
import { numericBytes, toNumbers } from '../../../core/tensor/elements';
import { plainDecoder } from '../../../core/tensor/plain-slice';
import { isStoredRowMajor, readBox, streamRowMajor, streamUnordered } from '../../../core/tensor/read-tensor';
import type { Sparse } from '../saved-tensor';

type Entries = Pick<SparseArray, 'entries' | 'run' | 'positions'>;

export function denseSlice(layout: Sparse['layout'], shape: Shape, values: Tensor, indexes: Tensor[]): Slice {
  const [{ file, bytes }] = values.slices;
  const areIntegers = indexes.every(({ dtype }) => dtype === 'int32' || dtype === 'int64');
  const entries = layout === 'coo' ? coordinates(shape, values, indexes) : compressed(layout, shape, values, indexes);
  if (!entries || !areIntegers)
    return damagedSlice(file, shape, bytes, "a sparse tensor's indices do not fit its values");
  const slice = sparseSlice({
    ...entries,
    // Entries without values take no bytes, so there can be any number.
    entries: entries.run === 0 ? 0 : entries.entries,
    dtype: values.dtype,
    shape,
    values: rowMajorSlice(values),
    indexes: indexes.map(({ slices }) => slices[0]),
    inAnyOrder: true,
  });
  let checked: boolean | undefined;
  return {
    ...slice,
    async open() {
      checked ??= !slice.fault && (await checkParts([values, ...indexes]));
      return { ...(await slice.open()), checked };
    },
  };
}

/** Reading by range checks no CRC, so each part is read through once. Gives whether all of them have one. */
async function checkParts(parts: Tensor[]): Promise<boolean> {
  let all = true;
  for (const part of parts) {
    const data = await part.slices[0].open();
    if (data.checked) for await (const _ of streamUnordered(part, part.slices[0], data));
    else all &&= data.length === 0;
  }
  return all;
}

/** A part that is stored with strides, which is rare, is put in order in memory. */
function rowMajorSlice(part: Tensor): Slice {
  const [slice] = part.slices;
  return {
    ...slice,
    async open() {
      const data = await slice.open();
      if (await isStoredRowMajor(part)) return data;
      const size = volume(part.shape) * bytesOf(part.dtype);
      checkLimit('sortedBytes', size, `A sparse tensor in ${slice.file}`);
      const held = new Uint8Array(size);
      let filled = 0;
      for await (const run of streamRowMajor(part)) held.set(numericBytes(run), (filled += run.length) - run.length);
      const source = memorySource(slice.file, held);
      return { ...data, strides: undefined, read: (start, end) => plainDecoder(part.dtype, 0)(source, start, end) };
    },
  };
}

/** The indices are `[sparse axes, entries]`, and the values' further axes are dense. */
function coordinates(shape: Shape, values: Tensor, indexes: Tensor[]): Entries | undefined {
  if (indexes.length !== 1 || indexes[0].shape.length !== 2) return undefined;
  const [indices] = indexes;
  const [axes, entries] = indices.shape;
  if (axes > shape.length || !sameShape(values.shape, [entries, ...shape.slice(axes)])) return undefined;
  const run = volume(shape.slice(axes));
  const positions: Entries['positions'] = async (start, end) => {
    const count = end - start;
    const { elements, faults } = await readBox(indices, { start: [0, start], size: [axes, count] });
    if (faults.length > 0) throw new ProblemError(faults[0]);
    const all = toNumbers(indices.dtype, numericBytes(elements));
    return new Float64Array(count).map((_, entry) => {
      let position = 0;
      for (let axis = 0; axis < axes; axis++)
        position = position * shape[axis] + within(all[axis * count + entry], shape[axis]);
      return position * run;
    });
  };
  return { entries, run, positions };
}

/** Axes for a batch may come first, and dense ones last. An entry is one row of a block, where there are blocks. */
function compressed(layout: Sparse['layout'], shape: Shape, values: Tensor, indexes: Tensor[]): Entries | undefined {
  if (indexes.length !== 2 || indexes[1].shape.length === 0) return undefined;
  const [starts, others] = indexes;
  const [batch, stored] = [others.shape.slice(0, -1), others.shape[others.shape.length - 1]];
  const [rows, columns, ...dense] = shape.slice(batch.length);
  const block = layout.startsWith('b') ? values.shape.slice(batch.length + 1, batch.length + 3) : [];
  const [height = 1, width = 1] = block;
  const byRow = layout.endsWith('r');
  const [lines, across] = byRow ? [rows / height, columns / width] : [columns / width, rows / height];
  const fits =
    Number.isInteger(across) &&
    sameShape(shape.slice(0, batch.length), batch) &&
    sameShape(starts.shape, [...batch, lines + 1]) &&
    sameShape(values.shape, [...batch, stored, ...block, ...dense]);
  if (!fits) return undefined;

  const [cell, othersSlice] = [volume(dense), rowMajorSlice(others)];
  let held: WeakRef<Float64Array> | undefined;
  const positions: Entries['positions'] = async (start, end) => {
    const begins = held?.deref() ?? (await lineStarts(starts, lines, stored));
    held = new WeakRef(begins);
    const first = Math.floor(start / height);
    const places = await readIndexes(others.dtype, othersSlice, first, Math.ceil(end / height));
    return new Float64Array(end - start).map((_, at) => {
      const item = Math.floor((start + at) / height);
      const matrix = Math.floor(item / stored);
      const line = firstIndex(lines, (index) => begins[matrix * (lines + 1) + index + 1] > item % stored);
      const place = within(places[item - first], across);
      const [row, column] = byRow ? [line, place] : [place, line];
      return ((matrix * rows + row * height + ((start + at) % height)) * columns + column * width) * cell;
    });
  };
  return { entries: volume(others.shape) * height, run: width * cell, positions };
}

/** For each matrix they ascend from 0 to the number of its entries. */
async function lineStarts(starts: Tensor, lines: number, stored: number): Promise<Float64Array> {
  const [[{ file }], count] = [starts.slices, volume(starts.shape)];
  checkLimit('sortedBytes', 8 * count, `A sparse tensor in ${file}`);
  const all = await readIndexes(starts.dtype, rowMajorSlice(starts), 0, count);
  const isValid = all.every((start, at) => {
    const line = at % (lines + 1);
    return (line === 0 ? start === 0 : start >= all[at - 1]) && (line < lines || start === stored);
  });
  return isValid ? all : badIndexes(file);
}

function within(index: number, length: number): number {
  return index >= 0 && index < length ? index : NaN;
}
