// Shows a sparse array as the dense one that it stands for, a chunk at a time.
import { volume, wholeBox, type Shape } from '../../core/model/box';
import { indices, sumOf } from '../../core/collections';
import { memorySource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import { plainDecoder } from '../../core/tensor/plain-slice';
import { bytesOf, type DType } from '../../core/model/dtype';
import { numericBytes, toNumbers } from '../../core/tensor/elements';
import type { Slice, SliceData } from '../../core/model/tensor';
import { fail, ProblemError } from '../../core/model/problem';
import { firstIndex } from '../../core/search';
import { coalesce } from './coalesce';

/** Entries whose positions are held at once. */
const BATCH = 2 ** 15;
const CHUNK = 2 ** 16;

/** The row-major dense positions of entries `start` up to `end`. The first calls go through all entries in order. */
export type Positions = (start: number, end: number) => Promise<Float64Array>;

export interface SparseArray {
  dtype: DType;
  shape: Shape;
  /** How many entries are stored. Each is `run` elements that are neighbours in the dense array. */
  entries: number;
  run: number;
  values: Slice;
  /** The index arrays, which `positions` reads. */
  indexes: Slice[];
  positions: Positions;
  /** The entries need not ascend, and those of one position add up. If so, they are sorted in memory. */
  inAnyOrder?: boolean;
}

/** Part of an index array, which the caller keeps small. */
export async function readIndexes(dtype: DType, slice: Slice, start: number, end: number): Promise<Float64Array> {
  return Float64Array.from(toNumbers(dtype, await collect(dtype, await slice.open(), start, end)));
}

export function badIndexes(file: string): never {
  return fail('corrupt', `${file} has a sparse array whose indexes are out of range or not in ascending order.`, {
    file,
  });
}

export function sparseSlice(array: SparseArray): Slice {
  const { values, indexes } = array;
  const parts = [values, ...indexes];
  const fault = parts.find((part) => part.fault)?.fault;
  const bytes = sumOf(parts, (part) => part.bytes);
  let batchStarts: number[] | 'unsorted' | undefined;
  // Weakly, or a scan would end up holding every such array of the checkpoint.
  let sorted: WeakRef<DenseReader> | undefined;
  const open = async (): Promise<SliceData> => {
    if (fault) throw new ProblemError(fault);
    const data = await values.open();
    batchStarts ??= await checkedBatchStarts(array);
    const reader =
      batchStarts === 'unsorted'
        ? (sorted?.deref() ?? (await sortedReader(array, data)))
        : new DenseReader(array, data, batchStarts);
    if (batchStarts === 'unsorted') sorted = new WeakRef(reader);
    return { offset: data.offset, length: data.length, read: (start, end) => reader.read(start, end) };
  };
  return { ...wholeBox(array.shape), file: values.file, offset: values.offset, bytes, fault, open };
}

/** The position at which each batch begins. No zero is certain until all positions are known to ascend. */
async function checkedBatchStarts({
  shape,
  entries,
  run,
  values,
  positions,
  inAnyOrder,
}: SparseArray): Promise<number[] | 'unsorted'> {
  const batchStarts: number[] = [];
  let free = 0;
  for (let start = 0; start < entries; start += BATCH) {
    const batch = await positions(start, Math.min(entries, start + BATCH));
    for (const position of batch) {
      if (inAnyOrder && position < free) return 'unsorted';
      if (!(position >= free && Number.isInteger(position))) badIndexes(values.file);
      free = position + run;
    }
    batchStarts.push(batch[0]);
  }
  return free <= volume(shape) ? batchStarts : badIndexes(values.file);
}

async function sortedReader(array: SparseArray, data: SliceData): Promise<DenseReader> {
  const { dtype, shape, entries, run, values } = array;
  // A position and a place in the order for each entry, and its values twice.
  checkLimit('sortedBytes', entries * (12 + 2 * run * bytesOf(dtype)), `A sparse tensor in ${values.file}`);
  const positions = new Float64Array(entries);
  for (let start = 0; start < entries; start += BATCH)
    positions.set(await array.positions(start, Math.min(entries, start + BATCH)), start);
  const last = volume(shape) - run;
  if (!positions.every((position) => position >= 0 && position <= last)) badIndexes(values.file);
  const sorted = coalesce(dtype, { positions, values: await collect(dtype, data, 0, entries * run) }, values.file);
  const source = memorySource(values.file, sorted.values);
  return new DenseReader(
    {
      ...array,
      entries: sorted.positions.length,
      positions: async (start, end) => sorted.positions.subarray(start, end),
    },
    { ...data, read: (start, end) => plainDecoder(dtype, 0)(source, start, end) },
    indices(Math.ceil(sorted.positions.length / BATCH)).map((batch) => sorted.positions[batch * BATCH]),
  );
}

async function collect(dtype: DType, data: SliceData, start: number, end: number): Promise<Uint8Array> {
  const bytes = new Uint8Array((end - start) * bytesOf(dtype));
  let filled = 0;
  for await (const run of data.read(start, end)) {
    bytes.set(numericBytes(run), filled);
    filled += run.length;
  }
  return bytes;
}

class DenseReader {
  readonly #array: SparseArray;
  readonly #values: SliceData;
  readonly #batchStarts: number[];
  #held: { batch: number; positions: Float64Array } | undefined;

  constructor(array: SparseArray, values: SliceData, batchStarts: number[]) {
    this.#array = array;
    this.#values = values;
    this.#batchStarts = batchStarts;
  }

  async *read(start: number, end: number): AsyncGenerator<Uint8Array> {
    const batchStarts = this.#batchStarts;
    const unit = bytesOf(this.#array.dtype);
    const buffer = new Uint8Array(Math.min(CHUNK, end - start) * unit);
    for (let from = start; from < end; from += CHUNK) {
      const to = Math.min(end, from + CHUNK);
      const dense = buffer.subarray(0, (to - from) * unit).fill(0);
      const first = Math.max(0, firstIndex(batchStarts.length, (batch) => batchStarts[batch] > from) - 1);
      for (let batch = first; batch < batchStarts.length && batchStarts[batch] < to; batch++)
        await this.#scatter(batch, dense, from, to);
      yield dense;
    }
  }

  /** Copies what a batch has for positions `from` up to `to` into `dense`. */
  async #scatter(batch: number, dense: Uint8Array, from: number, to: number): Promise<void> {
    const { dtype, entries, run } = this.#array;
    const base = batch * BATCH;
    if (this.#held?.batch !== batch) {
      this.#held = { batch, positions: await this.#array.positions(base, Math.min(entries, base + BATCH)) };
    }
    const { positions } = this.#held;
    const first = firstIndex(positions.length, (entry) => positions[entry] + run > from);
    const last = firstIndex(positions.length, (entry) => positions[entry] >= to);
    if (first >= last) return;
    const start = (base + first) * run + Math.max(0, from - positions[first]);
    const end = (base + last) * run - Math.max(0, positions[last - 1] + run - to);
    const stored = await collect(dtype, this.#values, start, end);
    const unit = bytesOf(dtype);
    for (let entry = first, taken = 0; entry < last; entry++) {
      const begin = Math.max(positions[entry], from);
      const length = (Math.min(positions[entry] + run, to) - begin) * unit;
      dense.set(stored.subarray(taken, (taken += length)), (begin - from) * unit);
    }
  }
}
