import { deflateSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { indices } from '../../../core/collections';
import { hexDigest } from '../../../codecs/hex-digest';
import { concatBytes, encodeText } from '../../../core/io/bytes';
import { Job } from '../../../core/io/job';
import { contentsOf, corpusCases, madeCase } from '../../../testing/corpus';
import { IMAGES } from '../../../testing/image-records';
import { filesAt, filesOf, openSession, scannedSession } from '../../../testing/sessions';
import { example, tfRecords } from '../../../testing/tfrecords';
import { checkpointsIn } from '../../../testing/written-files';
import { parseExample, parseFeature } from './example';

async function walked(bytes: Uint8Array, name = 'a.tfrecord') {
  const [{ records }] = await checkpointsIn({ [name]: bytes });
  const found = await records.index(new Job());
  const payloads = [];
  for await (const batch of records.payloads(0, records.summary().count))
    payloads.push(...batch.map((one) => Uint8Array.from(one)));
  return { records, payloads, ...found };
}

/** As expected.json has it. */
async function described(stored: Uint8Array) {
  const { kind, count, values } = parseFeature(stored, 8);
  const one = async (value) =>
    kind === 'bytes'
      ? { length: value.length, sha256: await hexDigest(value) }
      : kind === 'int64'
        ? String(value)
        : value;
  return { kind, count, values: await Promise.all(values.map(one)) };
}

test.each(corpusCases().filter(({ expected }) => expected.format === 'tfrecord'))(
  '$name has the damage and the first record that TensorFlow gave',
  async (corpusCase) => {
    const { payload, compression, first, damage = [] } = corpusCase.expected.records;
    const { records, payloads, metadata } = await walked(Object.values(contentsOf(corpusCase))[0], 'unnamed');
    const kinds = { example: 'Example', 'sequence-example': 'SequenceExample', bytes: 'bytes' };
    expect(metadata).toMatchObject({ payload: kinds[payload], compression });
    expect(records.shards[0].damage).toMatchObject(damage);
    if (payload === 'bytes') return;
    const { features, lists = new Map() } = parseExample(payloads[0]);
    expect(new Set(features.keys())).toEqual(new Set(Object.keys(first.features)));
    for (const [name, stored] of features) expect(first.features[name]).toMatchObject(await described(stored));
    expect(new Set(lists.keys())).toEqual(new Set(Object.keys(first.featureLists ?? {})));
    for (const [name, steps] of lists)
      expect(first.featureLists[name]).toEqual(await Promise.all(steps.map(described)));
  },
);

test('the page gets the image, the labels and the features of an Example', async () => {
  const session = await scannedSession(filesAt(madeCase('tfrecord-gzip').dropped[0]));
  const { fields, row } = await session.record(new Job(), 1);
  expect(row.labels).toEqual({ first: ['1'], count: 1 });
  expect(row.features).toMatch(/^id: -9007199254740994 · image\/class\/text: "dog" · image\/format: "jpeg"/);
  expect(fields).toContainEqual({ name: 'id', type: 'int64', value: '-9007199254740994' });
  const { sha256 } = madeCase('tfrecord-gzip').expected.records.first.features['image/encoded'].values[0];
  expect(await hexDigest((await session.recordImage(new Job(), 0)).bytes)).toBe(sha256);
  const shown = async (filter) =>
    (await session.recordRows(new Job(), 0, 99, { filter, sort: { column: 'number', descending: false } })).map(
      ({ number }) => number,
    );
  expect(await shown('café')).toEqual([0, 3, 6, 9]);
  expect(await shown('label:2 number>2')).toEqual([5, 8, 11]);
});

test('a saved walk gives the same records, labels and problems', async () => {
  const payloads = indices(5).map((label) =>
    example({ image: [IMAGES.png], label: [label], filename: [`${label}.png`] }),
  );
  const bytes = gzipSync(await tfRecords(payloads)).subarray(0, -4);
  const first = await walked(bytes);
  const [{ records }] = await checkpointsIn({ 'a.tfrecord': bytes });
  records.restore(structuredClone(first.records.snapshot()));
  expect((await records.index(new Job())).problems).toEqual(first.problems);
  expect(first.problems).toMatchObject([{ code: 'truncated' }]);
  expect(records.summary()).toEqual(first.records.summary());
  expect(indices(5).map(await records.firstLabels(new Job()))).toEqual(indices(5));
  expect(await records.rows(4, 5)).toMatchObject([{ name: '4.png' }]);
});

const lines = indices(40).map((line) => encodeText(`line ${line} `.repeat(line)));

describe('damage', () => {
  test('bytes that are changed, lost or added cost only the records that they touch', async () => {
    const whole = await tfRecords(lines);
    let end = 0;
    const ends = lines.map(({ length }) => (end += length + 16));
    const harm = fc.tuple(fc.nat(whole.length - 1), fc.nat(400), fc.uint8Array({ maxLength: 30 }), fc.boolean());
    await fc.assert(
      fc.asyncProperty(harm, async ([at, lost, added, zipped]) => {
        const bytes = concatBytes([whole.subarray(0, at), added, whole.subarray(at + lost)]);
        fc.pre(at + lost < ends[37] || at > ends[2]);
        const { payloads, records } = await walked(zipped && at >= 12 ? gzipSync(bytes) : bytes);
        const spared = lines.filter(({ length }, line) => ends[line] <= at || ends[line] - length - 16 >= at + lost);
        expect(payloads).toEqual(expect.arrayContaining(spared));
        expect(lines).toEqual(expect.arrayContaining(payloads));
        const covered = [
          ...records.shards[0].damage.map(({ length }) => length),
          ...payloads.map(({ length }) => length + 16),
        ];
        expect(covered.reduce((sum, length) => sum + length, 0)).toBe(bytes.length);
      }),
    );
  });

  test('records larger than the window are checked, and a long run of zeros is passed', async () => {
    const large = new Uint8Array(3_000_000).fill(7);
    const bytes = concatBytes([
      await tfRecords([large, large]),
      new Uint8Array(2_500_000),
      await tfRecords([lines[3]]),
    ]);
    bytes[2_000_000]++;
    const { payloads, problems } = await walked(bytes);
    expect(payloads.map(({ length }) => length)).toEqual([large.length, lines[3].length]);
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('payload fails its checksum. 3,000,016 bytes from byte 0 '),
      expect.stringContaining('length fails its checksum. 2,500,000 bytes from byte 6,000,032 '),
    ]);
  });

  test('headers that each claim the rest of the file meet a limit', async () => {
    const header = (await tfRecords([new Uint8Array(2 ** 20)])).subarray(0, 12);
    const bytes = concatBytes([await tfRecords([lines[1]]), ...indices(100_000).map(() => header)]);
    await expect(walked(bytes)).rejects.toThrow('past the limit');
  });
});

describe('compression', () => {
  test('zlib, and joined gzips', async () => {
    const whole = await tfRecords(lines);
    expect(await walked(deflateSync(whole), 'a')).toMatchObject({
      payloads: lines,
      problems: [],
      metadata: { payload: 'text' },
    });
    expect(await walked(Buffer.concat([gzipSync(whole), gzipSync(whole)]), 'a')).toMatchObject({
      payloads: [...lines, ...lines],
      problems: [],
    });
  });

  test.each([0x088b1f, 0x9c78])('a first length of %i is no compression', async (length) => {
    expect((await walked(await tfRecords([new Uint8Array(length)]), 'a')).metadata.compression).toBe('none');
  });

  test.each([
    ['is cut short', (bytes) => bytes.subarray(0, -99)],
    ['cannot be inflated', (bytes) => bytes.fill(0, bytes.length - 4)],
    ['goes on after', (bytes) => Buffer.concat([bytes, bytes])],
  ])('a stream that %s keeps the records before that', async (words, harm) => {
    const { payloads, problems } = await walked(harm(deflateSync(await tfRecords(lines))));
    expect(payloads.length).toBeGreaterThan(20);
    expect(payloads).toEqual(lines.slice(0, payloads.length));
    expect(problems[0]).toMatchObject({ severity: 'error', message: expect.stringContaining(words) });
  });
});

test("TensorBoard's logs open alone, and hide no failed checkpoint", async () => {
  const log = { 'events.out.tfevents.1': await tfRecords(lines) };
  expect((await openSession(filesOf(log))).overview().checkpoint).toBeDefined();
  expect((await openSession(filesOf({ ...log, 'model.pt': '' }))).overview()).toMatchObject({
    checkpoint: undefined,
    problems: [{ severity: 'error', file: 'model.pt' }],
  });
});
