// A tensor that is stored as a regular grid of encoded chunks, as in Zarr and HDF5.
import { checkedSource, type ByteSource } from '../../core/io/byte-source';
import {
  boxesOfRange,
  bandsOf,
  checkedShape,
  intersect,
  positionOf,
  rowMajorStrides,
  shapeText,
  spanOf,
  volume,
  type Box,
  type Shape,
} from '../../core/model/box';
import { bytesOf, type DType } from '../../core/model/dtype';
import { fail, type Problem } from '../../core/model/problem';
import type { Slice, SliceData, Tensor } from '../../core/model/tensor';
import { gather } from '../../core/tensor/gather';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import { orderedDecoder } from '../byte-order';
import { chunkSource, type EncodedChunk } from './chunk-source';
import { PIECE_BYTES } from './codec';

/** A finer grid has several neighbours in each slice. */
const MAX_SLICES = 1024;
const BAND_BYTES = 4 * 2 ** 20;
/** A band of tiny chunks is kept short, so that a job can be cancelled soon. */
const BAND_CHUNKS = 4096;

export interface ChunkGrid {
  /** A numeric one. */
  dtype: DType;
  shape: Shape;
  /** A chunk at an edge is stored at this size too. */
  chunkShape: Shape;
  /** Where chunks are stored in groups: the shape of one, a multiple of `chunkShape`. `stored` then lists these. */
  shardShape?: Shape;
  /** Within a chunk. Row-major if absent. */
  strides?: Shape;
  bigEndian?: boolean;
  /** A checksum covers each chunk. */
  checked?: boolean;
  /** One little-endian element, which is all that an absent chunk holds. Zero if absent. */
  fill?: Uint8Array;
  /** For a format in which an absent chunk is damage. It needs `stored` to be a list. */
  absence?: Problem;
  /** Is called if `stored` is a list that lacks chunks, for which the fill value stands. */
  onFilled?: () => void;
  /** The file that describes the grid. */
  file: string;
  /** For a checkpoint of so many grids that each must do with fewer slices. */
  maxSlices?: number;
  /** The stored chunks, each once and in any order, or just their total bytes. A list is iterated once. */
  stored: Iterable<StoredChunk> | number;
  /** The chunk at this place of the grid, unless it is absent. It has no `offset` if it is no range of its file. */
  find(index: Shape): Promise<(EncodedChunk & { offset?: number }) | undefined>;
}

export interface StoredChunk extends Pick<Slice, 'file' | 'offset' | 'bytes' | 'fault'> {
  index: Shape;
}

let gridsMade = 0;

/** How many chunks there are along each axis. */
export function gridShape(shape: Shape, chunkShape: Shape): Shape {
  return shape.map((length, axis) => Math.ceil(length / chunkShape[axis]));
}

export function chunkedTensor(name: string, grid: ChunkGrid): Tensor {
  const { dtype, shape, chunkShape, shardShape = chunkShape, stored, absence } = grid;
  checkGrid(`Tensor "${name}"`, shape, chunkShape, shardShape);
  const counts = gridShape(shape, shardShape);
  const group = groupShape(counts, Math.min(MAX_SLICES, grid.maxSlices ?? MAX_SLICES));
  const sliceShape = group.map((count, axis) => count * shardShape[axis]);
  const layout = volume(shape) === 0 ? [0] : gridShape(counts, group);
  const reader = new GridReader(grid);
  const slices = Array.from({ length: volume(layout) }, (_, at): Slice => {
    const { start, size } = cellOf(positionOf(at, layout), sliceShape, shape);
    const bytes = typeof stored === 'number' ? Math.round((stored * volume(size)) / volume(shape)) : 0;
    const chunks = volume(gridShape(size, shardShape));
    const slice: Slice = { start, size, file: grid.file, offset: 0, bytes, chunks, open: () => reader.open(slice) };
    return slice;
  });
  if (typeof stored === 'number' || slices.length === 0) return { name, dtype, shape, chunkShape, slices };

  const found = slices.map(() => 0);
  const strides = rowMajorStrides(layout);
  for (const { index, file, offset, bytes, fault } of stored) {
    // An array that was made smaller may have left chunks behind.
    if (index.some((at, axis) => at >= counts[axis])) continue;
    const at = index.reduce((sum, place, axis) => sum + Math.floor(place / group[axis]) * strides[axis], 0);
    if (found[at]++ === 0) Object.assign(slices[at], { file, offset });
    slices[at].bytes += bytes;
    if (fault) slices[at].fault ??= fault;
  }
  if (!absence && slices.some(({ chunks }, at) => found[at] !== chunks)) grid.onFilled?.();
  for (const [at, slice] of slices.entries()) {
    if (found[at] === 0 && !absence) slice.filled = true;
    const fault = slice.fault ?? (found[at] === slice.chunks ? undefined : absence);
    if (fault) Object.assign(slice, unreadableSlice(slice, slice.file, slice.bytes, fault), { offset: slice.offset });
  }
  return { name, dtype, shape, chunkShape, slices };
}

function checkGrid(subject: string, shape: Shape, chunkShape: Shape, shardShape: Shape): void {
  for (const each of [shape, chunkShape, shardShape]) checkedShape(each, subject);
  const fits = (length: number, axis: number): boolean => length > 0 && shardShape[axis] % length === 0;
  const isEmpty = volume(shape) === 0;
  if (
    chunkShape.length !== shape.length ||
    shardShape.length !== shape.length ||
    !(isEmpty || (chunkShape.every(fits) && volume(shardShape) > 0))
  )
    fail('corrupt', `${subject} of shape ${shapeText(shape)} cannot have chunks of ${shapeText(chunkShape)}.`);
}

/** Neighbours in row-major order, as few as keep the number of groups within bounds. */
function groupShape(counts: Shape, room: number): Shape {
  return counts.map((count) => {
    const length = Math.max(1, Math.ceil(count / room));
    room = Math.max(1, Math.floor(room / Math.ceil(count / length)));
    return length;
  });
}

/** One cell of a grid, without what lies beyond the tensor. */
function cellOf(index: Shape, cellShape: Shape, shape: Shape): Box {
  const start = index.map((at, axis) => at * cellShape[axis]);
  return { start, size: cellShape.map((length, axis) => Math.min(length, shape[axis] - start[axis])) };
}

class GridReader {
  readonly #grid: ChunkGrid;
  readonly #id = gridsMade++;
  readonly #strides: Shape;
  #filling: ByteSource | undefined;

  constructor(grid: ChunkGrid) {
    this.#grid = grid;
    this.#strides = grid.strides ?? rowMajorStrides(grid.chunkShape);
  }

  async open(slice: Slice): Promise<SliceData> {
    const { checked } = this.#grid;
    const chunks = this.#chunksIn(slice);
    if (volume(chunks.size) === 1) return this.#openChunk(chunks.start, slice);
    const read: SliceData['read'] = (start, end) => this.#readRowMajor(slice, start, end);
    return { offset: slice.offset, length: slice.bytes, interleaved: true, checked, read };
  }

  #chunksIn({ start, size }: Box): Box {
    const { chunkShape } = this.#grid;
    const first = start.map((at, axis) => Math.floor(at / chunkShape[axis]));
    return {
      start: first,
      size: start.map((at, axis) => Math.ceil((at + size[axis]) / chunkShape[axis]) - first[axis]),
    };
  }

  async #openChunk(index: Shape, { size }: Box): Promise<SliceData> {
    const { dtype, chunkShape, bigEndian = false, checked, fill } = this.#grid;
    const [unit, strides] = [bytesOf(dtype), this.#strides];
    const bytes = volume(chunkShape) * unit;
    const chunk = await this.#grid.find(index);
    const source = chunk
      ? chunkSource(chunk, {
          id: `${this.#id} ${index.join()}`,
          bytes,
          usedBytes: spanOf(size, strides) * unit,
          isTransposed: this.#grid.strides !== undefined,
        })
      : (this.#filling ??= repeated(fill ?? new Uint8Array(unit), bytes));
    const decode = orderedDecoder(dtype, 0, bigEndian && chunk !== undefined);
    return {
      offset: chunk?.offset ?? 0,
      length: chunk?.source.size ?? 0,
      interleaved: chunk?.offset === undefined,
      // Fill has no order, and the padding of a chunk that is not there need not be stepped over.
      strides: chunk && strides,
      checked,
      read: (start, end) => decode(source, start, end),
    };
  }

  /** A range of a box of several chunks, in row-major order. */
  async *#readRowMajor(box: Box, start: number, end: number): AsyncGenerator<Uint8Array> {
    const { dtype, shape, chunkShape } = this.#grid;
    const unit = bytesOf(dtype);
    const buffer = new Uint8Array(Math.min(BAND_BYTES, Math.min(end - start, BAND_CHUNKS * volume(chunkShape)) * unit));
    for (const whole of boxesOfRange(box, start, end)) {
      for (const band of bandsOf(whole, buffer.length / unit)) {
        const target = { ...band, elements: buffer.subarray(0, volume(band.size) * unit) };
        const chunks = this.#chunksIn(band);
        for (let at = 0, count = volume(chunks.size); at < count; at++) {
          const index = positionOf(at, chunks.size).map((place, axis) => chunks.start[axis] + place);
          const cell = cellOf(index, chunkShape, shape);
          const data = await this.#openChunk(index, cell);
          await gather(dtype, { ...cell, data }, intersect(cell, band) ?? cell, target);
        }
        yield target.elements;
      }
    }
  }
}

/** One element over and over. It is read by whole elements. */
function repeated(element: Uint8Array, bytes: number): ByteSource {
  return checkedSource('', bytes, async function* (_, length) {
    const piece = new Uint8Array(Math.min(length, PIECE_BYTES));
    piece.set(element);
    for (let filled = element.length; filled < piece.length; filled *= 2) piece.copyWithin(filled, 0, filled);
    for (; length > 0; length -= piece.length) yield piece.subarray(0, length);
  });
}
