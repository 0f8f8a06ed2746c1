import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { memorySource } from '../../core/io/byte-source';
import { rowMajorStrides, volume, type Shape } from '../../core/model/box';
import { error } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { readBox, streamRowMajor, streamUnordered } from '../../core/tensor/read-tensor';
import type { Codec } from './codec';
import { chunkedTensor, gridShape, type ChunkGrid } from './grid';
import { inflate } from './zlib';

/** Each value is its own row-major position. `decodes` counts how often each chunk was decoded. */
function counting(shape: Shape, chunkShape: Shape, more: Partial<ChunkGrid> = {}) {
  const decodes = new Map<string, number>();
  const [outer, inner] = [rowMajorStrides(shape), more.strides ?? rowMajorStrides(chunkShape)];
  const codecOf = (index: Shape): Codec =>
    async function* () {
      decodes.set(index.join(), (decodes.get(index.join()) ?? 0) + 1);
      const values = new Int32Array(volume(chunkShape)).map((_, at) =>
        index.reduce(
          (sum, place, axis) =>
            sum + (place * chunkShape[axis] + (Math.floor(at / inner[axis]) % chunkShape[axis])) * outer[axis],
          0,
        ),
      );
      for (let at = 0; at < values.byteLength; at += 50_001) yield new Uint8Array(values.buffer).slice(at, at + 50_001);
    };
  const tensor = chunkedTensor('t', {
    dtype: 'int32',
    shape,
    chunkShape,
    file: 'f',
    stored: 1000,
    find: async (index) => ({
      subject: 'Chunk',
      offset: 0,
      source: memorySource('f', new Uint8Array(256)),
      codecs: [codecOf(index)],
    }),
    ...more,
  });
  return { tensor, decodes };
}

const ints = (run) => new Int32Array(run.buffer, run.byteOffset, run.length / 4);

async function misplaced(tensor: Tensor) {
  let [next, wrong] = [0, 0];
  for await (const run of streamRowMajor(tensor)) for (const value of ints(run)) if (value !== next++) wrong++;
  return wrong + volume(tensor.shape) - next;
}

async function unorderedSum(tensor: Tensor) {
  let sum = 0;
  for (const slice of tensor.slices)
    for await (const run of streamUnordered(tensor, slice, await slice.open()))
      for (const value of ints(run)) sum += value;
  return sum;
}

async function expectOneDecodeAPass(shape: Shape, chunkShape: Shape, more?: Partial<ChunkGrid>) {
  const { tensor, decodes } = counting(shape, chunkShape, more);
  const count = volume(shape);
  expect(await unorderedSum(tensor)).toBe((count * (count - 1)) / 2);
  expect(decodes.size).toBe(volume(gridShape(shape, chunkShape)));
  expect(new Set(decodes.values())).toEqual(new Set([1]));
  expect(await misplaced(tensor)).toBe(0);
  expect(new Set(decodes.values())).toEqual(new Set([2]));
}

describe('a grid of chunks', () => {
  it('gives every value in its place, whatever the shapes and the order within a chunk', async () => {
    const axis = fc.tuple(
      fc.integer({ min: 1, max: 14 }),
      fc.integer({ min: 1, max: 5 }),
      fc.integer({ min: 1, max: 3 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(axis, { maxLength: 3 }), fc.boolean(), (axes, fortran) => {
        const chunkShape = axes.map(([, length]) => length);
        return expectOneDecodeAPass(
          axes.map(([length]) => length),
          chunkShape,
          {
            shardShape: axes.map(([, length, count]) => length * count),
            strides: fortran ? rowMajorStrides(chunkShape.toReversed()).toReversed() : undefined,
          },
        );
      }),
    );
  });

  it.each([
    ['large columns', [2300, 2000], [2300, 700], {}],
    ['large columns in Fortran order', [2300, 2000], [2300, 700], { strides: [1, 2300] }],
    ['large columns in one shard', [1200, 2000], [1200, 700], { shardShape: [1200, 2100] }],
    ['more chunks than slices', [9, 3001], [4, 2], {}],
  ])('decodes each chunk once a pass: %s', (_, shape, chunkShape, more) =>
    expectOneDecodeAPass(shape, chunkShape, more),
  );

  it('has few slices for a million million chunks, and decodes only those that are looked at', async () => {
    const { tensor, decodes } = counting([2e6, 2e6], [2, 2]);
    expect(tensor.slices.length).toBeLessThanOrEqual(1024);
    expect(tensor.slices.reduce((sum, { chunks = 0 }) => sum + chunks, 0)).toBe(1e12);
    const { elements } = await readBox(tensor, { start: [1, 5], size: [2, 1] });
    expect([...ints(elements)]).toEqual([2_000_005, 4_000_005]);
    expect(decodes.size).toBe(2);
  });

  it('tells a chunk of fill from one that is lost', async () => {
    const grid = {
      stored: [{ index: [1], file: 'f', offset: 0, bytes: 1 }],
      fill: Uint8Array.of(7, 0, 0, 0),
      find: async ([at]) =>
        at === 1 ? { subject: 'C', offset: 0, source: memorySource('f', new Uint8Array(8)), codecs: [] } : undefined,
    };
    const box = { start: [0], size: [5] };
    const filled = counting([5], [2], grid).tensor;
    expect([...ints((await readBox(filled, box)).elements)]).toEqual([7, 7, 0, 0, 7]);
    expect(filled.slices.map((slice) => slice.filled)).toEqual([true, undefined, true]);
    const lost = counting([5], [2], { ...grid, absence: error('gap', 'Lost.') }).tensor;
    expect([...(await readBox(lost, box)).sources]).toEqual([0, 0, 1, 1, 0]);
  });

  it.each([
    [deflateSync(new Uint8Array(12)), 'it holds 12 bytes, where its shape needs 16'],
    [deflateSync(new Uint8Array(20)), 'it holds 20 bytes, where its shape needs 16'],
    [deflateSync(new Uint8Array(1e7)), 'it inflates to more than it should hold'],
    [deflateSync(new Uint8Array(16)).subarray(0, -2), 'its compressed data is cut short'],
  ])('names a chunk that does not decode to its size: %#', async (bytes, why) => {
    const find = async () => ({ subject: 'Chunk 0', offset: 0, source: memorySource('f', bytes), codecs: [inflate] });
    await expect(misplaced(counting([4], [4], { find }).tensor)).rejects.toThrow(`Chunk 0 is damaged: ${why}`);
  });
});
