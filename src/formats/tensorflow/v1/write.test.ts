import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { varints } from '../../../testing/built-files';
import { filesOf, reportFrom, scannedSession } from '../../../testing/sessions';
import { outputTensor, written } from '../../../testing/written-files';
import { packedVarints } from '../../../codecs/protobuf/write';
import { volume, wholeBox } from '../../../core/model/box';
import { indices, sumOf } from '../../../core/collections';
import { bytesOfView } from '../../../core/tensor/elements';
import { withinLimit } from './slicing';
import { plan, refuses } from './write';

const planOf = (tensors, options = {}) => plan({ stem: 'out', tensors, metadata: {}, options });
const sha256 = (values) => createHash('sha256').update(values).digest('hex');
const reopened = async (files) => (await reportFrom(await scannedSession(filesOf(files)))).checkpoints[0];

test.each([
  ['int8', Int8Array],
  ['uint8', Uint8Array],
  ['int16', Int16Array],
  ['float16', Uint16Array],
  ['int32', Int32Array],
  ['uint32', Uint32Array],
  ['int64', BigInt64Array],
  ['uint64', BigUint64Array],
])('%s values are packed as protobuf packs them, around every power of two', (dtype, Type) => {
  const numbers = indices(65).flatMap((power) => [-1n, 0n].map((step) => (1n << BigInt(power)) + step));
  const signed = [...numbers, ...numbers.map((value) => -value)];
  const values = Type.from(Type.BYTES_PER_ELEMENT === 8 ? signed : signed.map((n) => Number(BigInt.asIntN(32, n))));
  expect(packedVarints(dtype, bytesOfView(values))).toEqual(varints(values));
});

test('records too large to hold or to share a block lie among small ones', async () => {
  const arrays = {
    a: ['float32', Float32Array.of(1, 2)],
    b: ['int32', new Int32Array(500_000).map((_, at) => -at)],
    c: ['float64', new Float64Array(100_000).map((_, at) => at / 3)],
    d: ['uint8', Uint8Array.of(0, 127, 128, 255)],
  };
  const entries = Object.entries(arrays).reverse();
  const tensors = entries.map(([name, [dtype, values]]) => outputTensor(name, dtype, [values.length], values));
  expect(await reopened(await written(planOf(tensors)))).toMatchObject({
    problems: [],
    tensors: entries.map(([name, [, values]]) => ({ name, sha256: sha256(values) })),
  });
});

test('any resharding reopens with the same values, in even slices and with the planned sizes', async () => {
  const reshards = fc.record({
    slices: fc.integer({ min: 1, max: 5 }),
    axis: fc.nat(2),
    files: fc.integer({ min: 1, max: 4 }),
  });
  const shapes = fc.array(fc.array(fc.nat(6), { maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(shapes, reshards, async (all, reshard) => {
    const values = all.map((shape, at) => new Float32Array(volume(shape)).map((_, i) => i + at));
    const tensors = all.map((shape, at) => outputTensor(`t${at}`, 'float32', shape, values[at]));
    const files = await written(planOf(tensors, reshard));
    const checkpoint = await reopened(files);
    expect([Object.keys(files).length, checkpoint.problems]).toEqual([reshard.files, []]);
    all.forEach((shape, at) => {
      const tensor = checkpoint.tensors.find(({ name }) => name === `t${at}`);
      expect(tensor).toMatchObject({ shape, sha256: sha256(values[at]) });
      const isCut = reshard.slices > 1 && volume(shape) > 0 && shape[reshard.axis] >= reshard.slices;
      const lengths = (tensor.slices ?? []).map(({ size }) => size[reshard.axis]);
      expect(lengths).toHaveLength(isCut ? reshard.slices : 0);
      expect(Math.max(...lengths) - Math.min(...lengths)).toBeLessThanOrEqual(1);
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ['float32', 4],
  ['complex128', 16],
  ['bool', 1],
  ['uint8', 2],
  ['float16', 3],
  ['int8', 10],
])('%s is sliced only past the size that TensorFlow allows, at %i bytes a value', (dtype, worst) => {
  const counts = (shape) =>
    withinLimit(outputTensor('t', dtype, shape), wholeBox(shape)).map(({ size }) => volume(size));
  expect(counts([Math.floor((2 ** 31 - 2048) / worst)])).toHaveLength(1);
  for (const shape of [[Math.ceil((2 ** 31 - 1024) / worst)], [1, 3, 2 ** 31], [2 ** 20, 5000]]) {
    expect(sumOf(counts(shape), Number)).toBe(volume(shape));
    expect(Math.max(...counts(shape)) * worst + 1024).toBeLessThan(2 ** 31);
  }
});

test('the plan tells of forced slices, and of what TensorFlow could not read', () => {
  const { notes } = planOf([outputTensor('small', 'float32', [2]), outputTensor('huge', 'float32', [2 ** 29])]);
  expect(notes).toMatchObject([{ kind: 'change', tensors: ['huge'] }, { message: expect.stringContaining('Restore') }]);
  expect([8, 9].map((rank) => refuses({ shape: new Array(rank).fill(1) }))).toEqual([undefined, expect.any(String)]);
});
