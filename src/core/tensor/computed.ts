// Tensors whose float32 or float64 values are worked out from other tensors, a tile at a time.
import { sumOf } from '../collections';
import { bandsOf, offsetOf, rowMajorStrides, volume, wholeBox, type Box, type Shape } from '../model/box';
import { storedBytes, type SliceData, type Tensor } from '../model/tensor';
import { bytesOfView } from './elements';
import { unreadableSlice } from './plain-slice';

/** Few enough to stay in the processor's cache, and enough to be worth a read of each source. */
export const TILE_VALUES = 2 ** 18;

/** A part of a tensor seen as a matrix: its last axis gives the columns, and all the others together the rows. */
export interface Tile {
  row: number;
  rows: number;
  column: number;
  columns: number;
}

/** Fills `into` with a tile's values, row by row. */
export type Compute<Values = Float32Array> = (tile: Tile, into: Values) => Promise<void>;

export type Computation = Computed &
  ({ dtype?: 'float32'; start(): Compute } | { dtype: 'float64'; start(): Compute<Float32Array | Float64Array> });

/** `start` is called for each reader, which asks for one tile at a time, so that it can keep its own buffers. */
interface Computed {
  shape: Shape;
  /** They give it its place in the files and its stored size. It is unreadable if one of them is. */
  sources: Tensor[];
  /** Tiles are of the tensor with its last two axes swapped. Otherwise each is whole rows, or a part of one row. */
  transposed?: boolean;
}

export function computedTensor(name: string, computation: Computation): Tensor {
  const { shape, sources } = computation;
  const [largest] = sources.toSorted((a, b) => storedBytes(b) - storedBytes(a));
  const { file = '', offset = 0 } = largest.slices.at(0) ?? {};
  const bytes = sumOf(sources, storedBytes);
  const fault = sources.flatMap(({ slices }) => slices).find((slice) => slice.fault)?.fault;
  const open = async (): Promise<SliceData> => ({ offset, length: bytes, interleaved: true, ...readerOf(computation) });
  const slice = fault
    ? unreadableSlice(wholeBox(shape), file, bytes, fault)
    : { ...wholeBox(shape), file, offset, bytes, open };
  return { name, dtype: computation.dtype ?? 'float32', shape, slices: [slice] };
}

function swapped(axes: Shape): Shape {
  return [...axes.slice(0, -2), axes[axes.length - 1], axes[axes.length - 2]];
}

function readerOf(computation: Computation): Pick<SliceData, 'strides' | 'read' | 'readPart'> {
  const shape = computation.transposed ? swapped(computation.shape) : computation.shape;
  const width = shape.at(-1) ?? 1;
  const compute = computation.start() as Compute<Float32Array | Float64Array>;
  const Values = computation.dtype === 'float64' ? Float64Array : Float32Array;
  let buffer = new Values(0);
  const valuesOf = async (tile: Tile): Promise<Uint8Array> => {
    const count = tile.rows * tile.columns;
    if (buffer.length < count) buffer = new Values(count);
    const values = buffer.subarray(0, count);
    await compute(tile, values);
    return bytesOfView(values);
  };

  async function* read(start: number, end: number): AsyncGenerator<Uint8Array> {
    while (start < end) {
      const [row, column] = [Math.floor(start / width), start % width];
      const count = Math.min(end - start, TILE_VALUES);
      const rows = column === 0 ? Math.max(1, Math.floor(count / width)) : 1;
      const columns = Math.min(count, width - column);
      yield await valuesOf({ row, rows, column, columns });
      start += rows * columns;
    }
  }

  async function* readPart({ start, size }: Box): ReturnType<NonNullable<SliceData['readPart']>> {
    const plane = Math.min(TILE_VALUES, volume(size.slice(-2)));
    for (const band of bandsOf({ start: swapped(start), size: swapped(size) }, plane)) {
      const first = offsetOf(band.start, wholeBox(shape).start, rowMajorStrides(shape));
      const [rows, columns] = band.size.slice(-2);
      const elements = await valuesOf({ row: Math.floor(first / width), rows, column: first % width, columns });
      const strides = swapped(rowMajorStrides(band.size));
      yield { start: swapped(band.start), size: swapped(band.size), strides, elements };
    }
  }

  return computation.transposed ? { read, readPart, strides: swapped(rowMajorStrides(shape)) } : { read };
}
