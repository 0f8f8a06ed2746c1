// Views of a tensor in another order. Nothing is copied until they are read.
import { fillFrom } from '../io/byte-source';
import { boxesOfRange, rowMajorStrides, shapeText, volume, wholeBox, type Box, type Shape } from '../model/box';
import { bytesOf } from '../model/dtype';
import { fail } from '../model/problem';
import { storedBytes, type SliceData, type Tensor } from '../model/tensor';
import { streamRange, streamRowMajor } from './read-tensor';
import { axisFactors, withAxesSplit } from './strided-view';

const MAX_BLOCK_BYTES = 256 * 2 ** 20;

/** As `numpy.transpose`. Nothing moves: the slices only get other strides, and reading does the rest. */
export function permuted(tensor: Tensor, order: Shape): Tensor {
  const reorder = (values: Shape): Shape => order.map((axis) => values[axis]);
  const restore = (values: Shape): Shape => order.map((_, axis) => values[order.indexOf(axis)]);
  const slices = tensor.slices.map((slice) => ({
    ...slice,
    start: reorder(slice.start),
    size: reorder(slice.size),
    async open() {
      const data = await slice.open();
      const strides = reorder(data.strides ?? rowMajorStrides(slice.size));
      return { ...data, strides, readPart: data.readPart && permutedParts };

      async function* permutedParts({ start, size }: Box): ReturnType<NonNullable<SliceData['readPart']>> {
        for await (const piece of data.readPart?.({ start: restore(start), size: restore(size) }) ?? [])
          yield { ...piece, start: reorder(piece.start), size: reorder(piece.size), strides: reorder(piece.strides) };
      }
    },
  }));
  return { ...tensor, shape: reorder(tensor.shape), slices };
}

/** The rows of each block of `order.length` rows in another order: row `r` of a block is row `order[r]` of the tensor's. */
export function withRowsReordered(tensor: Tensor, order: Shape): Tensor {
  const { shape, dtype, name } = tensor;
  const [unit, width] = [bytesOf(dtype), volume(shape.slice(1))];
  const [rowBytes, blockLength] = [unit * width, order.length * width];
  async function* read(start: number, end: number): AsyncGenerator<Uint8Array> {
    if (blockLength * unit > MAX_BLOCK_BYTES)
      fail('limit', `The rows of "${name}" are too long to be put in another order.`);
    const [stored, reordered] = [new Uint8Array(blockLength * unit), new Uint8Array(blockLength * unit)];
    for (let block = Math.floor(start / blockLength); block * blockLength < end; block++) {
      const first = block * blockLength;
      await fillFrom(streamRange(tensor, first, first + blockLength), stored);
      for (const [row, from] of order.entries())
        reordered.set(stored.subarray(from * rowBytes, (from + 1) * rowBytes), row * rowBytes);
      yield reordered.subarray(Math.max(0, start - first) * unit, Math.min(blockLength, end - first) * unit);
    }
  }
  return readThrough(tensor, shape, read);
}

/** As `numpy.reshape`. */
export function reshaped(tensor: Tensor, shape: Shape): Tensor {
  if (volume(shape) !== volume(tensor.shape))
    throw new RangeError(`${shapeText(tensor.shape)} cannot be reshaped to ${shapeText(shape)}`);
  // Splitting axes changes only strides, so the slices stay apart and can be read in any order.
  if (axisFactors(tensor.shape, shape)) return withAxesSplit(tensor, shape);
  return readThrough(tensor, shape, async function* (start, end) {
    for (const box of boxesOfRange(wholeBox(tensor.shape), start, end)) yield* streamRowMajor(tensor, box);
  });
}

/** A tensor of one slice, whose values `read` takes from another tensor. */
export function readThrough(tensor: Tensor, shape: Shape, read: SliceData['read']): Tensor {
  const { file = '', offset = 0 } = tensor.slices.at(0) ?? {};
  const bytes = storedBytes(tensor);
  const open = async (): Promise<SliceData> => ({ offset, length: bytes, interleaved: true, read });
  const slices = [{ ...wholeBox(shape), file, offset, bytes, open }];
  return { ...tensor, shape, blocks: undefined, chunkShape: undefined, slices };
}
