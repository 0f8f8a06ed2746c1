// Matrices in any slices, for tests of how much is read to put them in another order.
import { expect } from 'vitest';
import { indices } from '../core/collections';
import { FileSet } from '../core/io/file-set';
import { positionOf, volume, wholeBox, type Box } from '../core/model/box';
import { bytesOfView, viewAs } from '../core/tensor/elements';
import { plainSlice } from '../core/tensor/plain-slice';
import { streamRowMajor } from '../core/tensor/read-tensor';
import { countingPlatform } from './counting-platform';
import { testPlatform } from './sessions';

const { openSpill } = testPlatform();

/** A matrix in which each value is its own row-major position. The bytes that its file gives are counted. */
export function matrix(shape: number[], boxes: Box[], { transposed = false, spill = openSpill } = {}) {
  const values = new Uint32Array(volume(shape));
  let filled = 0;
  const offsets = boxes.map(({ start: [top, left], size: [rows, columns] }) => {
    const first = filled;
    const [down, across] = transposed ? [1, rows] : [columns, 1];
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++)
        values[first + row * down + column * across] = (top + row) * shape[1] + left + column;
    }
    filled += rows * columns;
    return 4 * first;
  });
  const { platform, counted } = countingPlatform({ ...testPlatform({ chunkBytes: 2 ** 18 }), openSpill: spill });
  const [source] = new FileSet([platform.openFile({ path: 'data', content: bytesOfView(values) })]).all;
  const slices = boxes.map((box, at) =>
    plainSlice(source, offsets[at], 'uint32', box, transposed ? [1, box.size[0]] : undefined),
  );
  return { counted, tensor: { name: 'w', dtype: 'uint32' as const, shape, slices, openSpill: platform.openSpill } };
}

export function grid(shape: number[], down: number, across: number): Box[] {
  const size = [shape[0] / down, shape[1] / across];
  return indices(down * across).map((at) => ({
    start: positionOf(at, [down, across]).map((index, axis) => index * size[axis]),
    size,
  }));
}

export async function expectInOrder(tensor, box: Box = wholeBox(tensor.shape), runs = streamRowMajor(tensor, box)) {
  let [count, wrong] = [0, 0];
  const [[top, left], width] = [box.start, box.size[1]];
  for await (const run of runs) {
    const values = viewAs(Uint32Array, run as Uint8Array);
    for (let at = 0; at < values.length; at++, count++)
      if (values[at] !== (top + Math.floor(count / width)) * tensor.shape[1] + left + (count % width)) wrong++;
  }
  expect({ count, wrong }).toEqual({ count: volume(box.size), wrong: 0 });
}
