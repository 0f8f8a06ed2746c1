import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { field, TEXT_ENCODINGS, v1Table, varints } from '../../../testing/built-files';
import { contentsOf, madeCase } from '../../../testing/corpus';
import { filesOf, openSession, reportFrom, scannedSession } from '../../../testing/sessions';
import { concatBytes, encodeText } from '../../../core/io/bytes';
import { indices } from '../../../core/collections';
import { bytesOfView } from '../../../core/tensor/elements';
import { Job } from '../../../core/io/job';

const floats = new Float32Array(400_000).map((_, i) => i + 0.5);
const longs = new BigInt64Array(150_000).map((_, i) => BigInt(i) * 0x9e3779b97f4a7c15n);
const texts = indices(40_000).map((i) => 'x'.repeat(i % 1000 === 0 ? 2000 : i % 60));
const strings = texts.map(encodeText);
const small = { name: 'small', type: 3, length: 1, proto: field(7, varints([5])) };

describe.each([
  { kind: 'floats', type: 1, values: floats, proto: field(5, bytesOfView(floats)), hashed: [bytesOfView(floats)] },
  {
    kind: 'varints in two runs',
    type: 9,
    values: longs,
    proto: concatBytes([longs.subarray(0, 70_001), longs.subarray(70_001)].map((run) => field(10, varints(run)))),
    hashed: [bytesOfView(longs)],
  },
  {
    kind: 'strings',
    type: 7,
    values: texts.map((text) => `"${text}"`),
    proto: concatBytes(strings.map((bytes) => field(8, bytes))),
    hashed: strings.flatMap((bytes) => [bytesOfView(Uint32Array.of(bytes.length, 0)), bytes]),
  },
])('a block of $kind that is too large to hold', ({ type, values, proto, hashed }) => {
  const table = () => v1Table([{ name: 'large', type, length: values.length, proto }, small]);

  test('is read whole, and at any place', async () => {
    const session = await scannedSession(filesOf({ model: await table() }));
    const { tensors, problems } = (await reportFrom(session)).checkpoints[0];
    expect(problems).toEqual([]);
    expect(tensors[0].sha256).toBe(createHash('sha256').update(concatBytes(hashed)).digest('hex'));
    for (const start of [values.length - 3, 16_383, 16_386, 16_400, 16_401, 0]) {
      const { cells } = await session.cells(new Job(), 0, { start: [start], size: [3] });
      expect(cells).toEqual(Array.from(values.slice(start, start + 3), String));
    }
  });

  test('gives no values once a byte is flipped, and the checksum is named as the cause', async () => {
    const model = await table();
    for (let at = 500_000; at < 500_100; at++) model[at] |= 0x80;
    const session = await scannedSession(filesOf({ model }));
    const { tensors, problems } = (await reportFrom(session)).checkpoints[0];
    expect(problems).toMatchObject([{ code: 'bad-checksum', tensor: 'large' }]);
    expect(tensors.map(({ sha256, stats }) => [sha256 !== undefined, stats?.max])).toEqual([
      [false, undefined],
      [true, 5],
    ]);
    expect((await session.cells(new Job(), 0, { start: [0], size: [1] })).cells).toEqual([{ absent: 'missing' }]);
    // The block is the values, and some tens of bytes around them.
    const { damage } = Object.fromEntries((await session.byteMap(new Job(), 'model')).totals);
    expect(damage).toBeGreaterThan(proto.length);
    expect(damage).toBeLessThan(proto.length + 64);
  });
});

test('a tensor list that is too large to hold has its checksum checked', async () => {
  const model = await v1Table([{ ...small, name: 'n'.repeat(2 ** 20) }, small]);
  model[1000] ^= 1;
  const { problems } = (await openSession(filesOf({ model }))).overview();
  expect(problems).toMatchObject([{ code: 'bad-checksum' }]);
});

test.each([
  ['fewer', [1, 2]],
  ['more', [1, 2, 3, 4]],
])('a record with %s values than its shape is not trusted', async (how, values) => {
  const model = await v1Table([{ ...small, length: 3, proto: field(7, varints(values)) }]);
  const { problems } = (await scannedSession(filesOf({ model }))).overview();
  expect(problems).toMatchObject([{ code: 'corrupt', message: expect.stringContaining(`${how} values`) }]);
});

test('a scanned string tensor has its own size, and not that of its block', async () => {
  const model = await v1Table([{ name: 'text', type: 7, length: 1, proto: field(8, encodeText('abc')) }]);
  expect((await scannedSession(filesOf({ model }))).tensor(new Job(), 0).bytes).toBe(5);
});

test.each(Object.keys(TEXT_ENCODINGS))('a checkpoint file in %s can name an earlier step', async (encoding) => {
  const checkpoint = TEXT_ENCODINGS[encoding]('model_checkpoint_path: "C:\\\\caf\\303\\251\\\\model.ckpt-90"\n');
  const session = await openSession(filesOf({ ...contentsOf(madeCase('tf-v1-training-folder')), checkpoint }));
  expect(session.overview()).toMatchObject({ checkpoint: { name: 'model.ckpt-90' }, unrecognized: [] });
  expect(session.overview().choices.map(({ current }) => current)).toEqual([false, true, false]);
});
