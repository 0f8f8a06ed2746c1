import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { indices } from '../core/collections';
import { encodeText } from '../core/io/bytes';
import { Job } from '../core/io/job';
import { wholeBox } from '../core/model/box';
import { createSession } from '../session/session';
import { memoryDestination, tensorRequest } from '../testing/conversions';
import { expectInOrder, grid, matrix } from '../testing/counted-matrix';
import { countingPlatform } from '../testing/counting-platform';
import { filesOf, reportFrom, scannedSession } from '../testing/sessions';
import { memoryTensor, outputTensor, written } from '../testing/written-files';
import { plan } from '../formats/safetensors/write';
import { plan as planV1 } from '../formats/tensorflow/v1/write';
import { toOutput } from './output-tensor';

const SHAPE = [2400, 2400];

test.each([
  ['a row-major matrix in 8 column slices', [1, 1], false, [1, 8], 1],
  ['the same in 1,200', [1, 1], false, [1, 1200], 1],
  ['the same in a grid', [1, 1], false, [3, 5], 1],
  ['the same in row slices', [1, 1], false, [100, 1], 0],
  ['a transposed matrix in row slices', [1, 1], true, [8, 1], 1],
  ['100 column slices in 60 row slices', [1, 100], false, [60, 1], 1],
  ['8 column slices in the same 8', [1, 8], false, [1, 8], 0],
])('cutting reads about once: %s', async (_, stored, transposed, cuts, spills) => {
  const { tensor, counted } = matrix(SHAPE, grid(SHAPE, stored[0], stored[1]), { transposed });
  for (const part of toOutput(tensor, new Job(), tensor.openSpill).cut(grid(SHAPE, cuts[0], cuts[1]))) {
    await expectInOrder(tensor, part.box, part.read());
    await part.finish();
  }
  expect(counted).toMatchObject({ spills, open: 0 });
  expect(counted.passes).toBeLessThan(1.25);
});

test('without a spill the parts are the same', async () => {
  const { tensor } = matrix([600, 600], [wholeBox([600, 600])]);
  for (const part of toOutput(tensor, new Job(), async () => undefined).cut(grid([600, 600], 1, 8)))
    await expectInOrder(tensor, part.box, part.read());
});

const hashesOf = async (session) =>
  (await reportFrom(session)).checkpoints[0].tensors.map(({ name, sha256 }) => [name, sha256]);

async function countedSession(files) {
  const { platform, counted } = countingPlatform();
  const session = createSession(platform);
  await session.open(new Job(), files);
  await session.scan(new Job());
  counted.passes = 0;
  return { session, counted };
}

describe('resharding by columns', async () => {
  const tensors = [Float32Array, Int32Array, Float32Array].map((Type, number) =>
    outputTensor(
      `w${number}`,
      Type === Int32Array ? 'int32' : 'float32',
      [500, 1000],
      new Type(500_000).map((_, at) => at + number),
    ),
  );
  const files = filesOf(await written(plan({ stem: 'model', tensors, metadata: {}, options: {} })));

  test.each([
    [1, 3],
    [8, 1],
  ])('into %i files reads the source once, through %i spills', async (count, spills) => {
    const { session, counted } = await countedSession(files);
    const output = memoryDestination();
    await session.convert(new Job(), tensorRequest('tf-v1', { slices: 8, axis: 1, files: count }), output.destination);
    expect(counted).toMatchObject({ spills, open: 0 });
    expect(counted.passes).toBeLessThan(1.25);
    expect(await hashesOf(await scannedSession(output.files))).toEqual(await hashesOf(session));
  });

  test('leaves no spill open if it fails between two files', async () => {
    const { session, counted } = await countedSession(files);
    const { destination, closed } = memoryDestination();
    const create = (file) => (closed.length > 0 ? Promise.reject(new Error('No room')) : destination.create(file));
    const request = tensorRequest('tf-v1', { slices: 8, axis: 1, files: 8 });
    await expect(session.convert(new Job(), request, { ...destination, create })).rejects.toThrow('No room');
    expect(counted).toMatchObject({ spills: 1, open: 0 });
  });
});

test.each([
  ['short strings', [150, 1000], 0],
  ['long strings', [40, 100], 10_000],
])('%s are read about once, into column slices and out of them', async (_, shape, padding) => {
  const strings = indices(shape[0] * shape[1]).map((at) => encodeText(at % 7 ? String(at).padEnd(padding) : ''));
  const tensor = memoryTensor('words', 'string', shape, strings);
  tensor.cut = ([box]) => [{ tensor, box, read: () => tensor.read(), finish: async () => {} }];
  const whole = await countedSession(
    filesOf(await written(planV1({ stem: 'm', tensors: [tensor], metadata: {}, options: {} }))),
  );
  const output = memoryDestination();
  await whole.session.convert(new Job(), tensorRequest('tf-v1', { slices: 50, axis: 1 }), output.destination);
  expect(whole.counted).toMatchObject({ spills: 1, open: 0 });
  expect(whole.counted.passes).toBeLessThan(1.5);

  const sliced = await countedSession(output.files);
  const hash = createHash('sha256');
  for (const text of strings) hash.update(BigUint64Array.of(BigInt(text.length))).update(text);
  expect(await hashesOf(sliced.session)).toEqual([['words', hash.digest('hex')]]);
  expect(sliced.counted).toMatchObject({ spills: 1, open: 0 });
  expect(sliced.counted.passes).toBeLessThan(1.5);
});
