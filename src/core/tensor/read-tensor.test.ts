import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputFile } from '../../testing/sessions';
import { coverageOf } from '../../analysis/coverage';
import { bandsOf, wholeBox } from '../model/box';
import { concatBytes } from '../io/bytes';
import { indices } from '../collections';
import { bytesOf } from '../model/dtype';
import { bytesOfView } from './elements';
import { plainSlice } from './plain-slice';
import { readBox, streamRange, streamRowMajor, streamUnordered } from './read-tensor';

const SEEDED = { seed: 7, numRuns: 300 };

const positionsOf = ({ start, size }) =>
  size.reduce((all, length, axis) => all.flatMap((at) => indices(length).map((i) => [...at, start[axis] + i])), [[]]);
const contains = ({ start, size }, at) => at.every((i, axis) => i >= start[axis] && i < start[axis] + size[axis]);

const shapes = fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 4 });
const boxIn = (shape) =>
  fc.tuple(...shape.map((length) => fc.tuple(fc.nat(length - 1), fc.nat(length - 1)))).map((ends) => ({
    start: ends.map(([a, b]) => Math.min(a, b)),
    size: ends.map(([a, b]) => Math.abs(a - b) + 1),
  }));
/** Any strides at all: transposed, padded, overlapping or 0. */
const storedIn = (shape) =>
  fc.record({
    box: fc.oneof(boxIn(shape), fc.constant(wholeBox(shape))),
    strides: fc.tuple(...shape.map(() => fc.constantFrom(0, 1, 2, 3, 6, 36, 216))),
    kept: fc.oneof(fc.constant(1), fc.double({ min: 0, max: 1, noNaN: true })),
  });
const dtypes = fc.constantFrom('uint8', 'float16', 'float32', 'complex128');

/** A slice over made-up bytes, with the element that belongs at each position, if the file reaches it. */
function build(dtype, { box, strides, kept = 1 }, salt = 0) {
  const unit = bytesOf(dtype);
  const place = (at) => 3 + unit * at.reduce((sum, i, axis) => sum + (i - box.start[axis]) * strides[axis], 0);
  const size = Math.floor((place(positionsOf(box).at(-1)) + unit) * kept);
  const content = new Uint8Array(size).map((_, i) => Math.imul(i + 9973 * salt, 0x9e3779b1) >>> 24);
  return {
    slice: plainSlice(inputFile({ path: `file${salt}`, content }, 997), 3, dtype, box, strides),
    at: (at) => (contains(box, at) && place(at) + unit <= size ? content.slice(place(at), place(at) + unit) : []),
  };
}

async function collected(runs) {
  const copies = [];
  for await (const run of runs) copies.push(run.slice());
  return concatBytes(copies);
}

test('readBox gives each stored value, and marks gaps, overlaps and what a cut file lacks', async () => {
  const cases = shapes.chain((shape) =>
    fc.tuple(fc.constant(shape), dtypes, fc.array(storedIn(shape), { maxLength: 3 }), boxIn(shape)),
  );
  const property = fc.asyncProperty(cases, async ([shape, dtype, stored, box]) => {
    const built = stored.map((one, salt) => build(dtype, one, salt));
    const { elements, sources } = await readBox({ name: 't', dtype, shape, slices: built.map((b) => b.slice) }, box);
    const unit = bytesOf(dtype);
    const givers = positionsOf(box).map((at) => built.map((b) => b.at(at)).filter(({ length }) => length > 0));
    const cell = (count, bytes) => (count === 1 ? bytes.join() : Math.min(count, 2));
    expect(Array.from(sources, (count, i) => cell(count, elements.subarray(i * unit, (i + 1) * unit)))).toEqual(
      givers.map((found) => cell(found.length, found[0])),
    );
  });
  await fc.assert(property, SEEDED);
});

test('streamRowMajor joins a tiling, and throws at a gap', async () => {
  const tilings = shapes.chain((shape) =>
    fc.tuple(fc.constant(shape), dtypes, storedIn(shape), storedIn(shape), boxIn(shape)),
  );
  const property = fc.asyncProperty(tilings, async ([shape, dtype, first, other, box]) => {
    const rest = coverageOf(shape, [first.box]).gaps.map((gap) => ({ box: gap, strides: other.strides }));
    const built = [{ ...first, kept: 1 }, ...rest].map((one, salt) => build(dtype, one, salt));
    const tensor = { name: 't', dtype, shape, slices: built.map(({ slice }) => slice) };
    const right = positionsOf(box).flatMap((at) => built.flatMap((b) => [...b.at(at)]));
    expect((await collected(streamRowMajor(tensor, box))).join()).toBe(right.join());
    expect(await collected(streamUnordered(tensor, tensor.slices[0], await tensor.slices[0].open()))).toHaveLength(
      positionsOf(first.box).length * bytesOf(dtype),
    );
    await expect(collected(streamRowMajor({ ...tensor, slices: tensor.slices.slice(1) }))).rejects.toThrow('missing');
  });
  await fc.assert(property, SEEDED);
});

test('streamRange gives any stretch of the row-major values, however they are sliced or strided', async () => {
  const cases = shapes.chain((shape) => {
    const position = fc.nat(positionsOf(wholeBox(shape)).length);
    return fc.tuple(fc.constant(shape), dtypes, storedIn(shape), storedIn(shape), position, position);
  });
  const property = fc.asyncProperty(cases, async ([shape, dtype, first, other, ...ends]) => {
    const rest = coverageOf(shape, [first.box]).gaps.map((gap) => ({ box: gap, strides: other.strides }));
    const built = [{ ...first, kept: 1 }, ...rest].map((one, salt) => build(dtype, one, salt));
    const tensor = { name: 't', dtype, shape, slices: built.map(({ slice }) => slice) };
    const [start, end] = ends.sort((a, b) => a - b);
    const wanted = positionsOf(wholeBox(shape)).slice(start, end);
    const right = wanted.flatMap((at) => built.flatMap((b) => [...b.at(at)]));
    expect((await collected(streamRange(tensor, start, end))).join()).toBe(right.join());
  });
  await fc.assert(property, SEEDED);
});

test('a range across ranks of long rows is streamed from each in turn, and fails if one is absent', async () => {
  const [rows, width] = [4, 2 ** 15];
  const slices = indices(3).map((rank) => {
    const values = new Uint32Array(rows * width).map((_, i) => rank * rows * width + i);
    const file = inputFile({ path: `rank${2 - rank}`, content: bytesOfView(values) });
    return plainSlice(file, 0, 'uint32', { start: [rank * rows, 0], size: [rows, width] });
  });
  const tensor = { name: 't', dtype: 'uint32', shape: [3 * rows, width], slices };
  const [start, end] = [width + 5, 11 * width - 7];
  const values = new Uint32Array((await collected(streamRange(tensor, start, end))).buffer);
  expect([values.length, values.findIndex((value, i) => value !== start + i)]).toEqual([end - start, -1]);
  const lacking = { ...tensor, slices: slices.toSpliced(1, 1) };
  await expect(collected(streamRange(lacking, start, end))).rejects.toThrow('missing');
});

test('a transposed tensor that is larger than a band comes out in row-major order', async () => {
  const shape = [2100, 2003];
  const stored = new Uint32Array(2100 * 2003).map((_, i) => (i % 2100) * 2003 + Math.floor(i / 2100));
  const slice = plainSlice(
    inputFile({ path: 'f', content: bytesOfView(stored) }),
    0,
    'uint32',
    wholeBox(shape),
    [1, 2100],
  );
  const bytes = await collected(streamRowMajor({ name: 't', dtype: 'uint32', shape, slices: [slice] }));
  expect(bytes.length).toBe(stored.byteLength);
  expect(new Uint32Array(bytes.buffer).findIndex((value, i) => value !== i)).toBe(-1);
});

test('bands follow one another in row-major order', () => {
  const property = fc.property(shapes.chain(boxIn), fc.integer({ min: 1, max: 50 }), (box, max) => {
    const bands = [...bandsOf(box, max)].map(positionsOf);
    expect(bands.flat()).toEqual(positionsOf(box));
    expect(bands.filter(({ length }) => length > max)).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

test('coverage agrees with a count at every position', () => {
  const cases = shapes.chain((shape) => fc.tuple(fc.constant(shape), fc.array(boxIn(shape), { maxLength: 8 })));
  const property = fc.property(cases, ([shape, slices]) => {
    const { gaps, overlaps } = coverageOf(shape, slices);
    const counts = (boxes) => positionsOf(wholeBox(shape)).map((at) => boxes.filter((b) => contains(b, at)).length);
    expect(counts(gaps)).toEqual(counts(slices).map((count) => Number(count === 0)));
    expect(counts(overlaps)).toEqual(counts(slices).map((count) => Number(count > 1)));
  });
  fc.assert(property, SEEDED);
});

test('one slice lost of 10,000 is one gap', () => {
  const slices = indices(10_000).map((i) => ({ start: [(i % 100) * 7, Math.floor(i / 100) * 9], size: [7, 9] }));
  expect(coverageOf([700, 900], slices.toSpliced(4321, 1))).toEqual({ gaps: [slices[4321]], overlaps: [] });
});
