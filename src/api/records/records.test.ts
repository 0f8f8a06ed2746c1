import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { concatBytes } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { recordPart } from '../../testing/built-files';
import { roundTrip } from '../../testing/conversions';
import { madeCase } from '../../testing/corpus';
import { DEFECTIVE_SET, IMAGES, imageSet } from '../../testing/image-records';
import { filesAt, filesOf, openSession, reportFrom, scannedSession, testPlatform } from '../../testing/sessions';
import { open } from '../open/open';
import { scan } from '../scan/scan';
import { orderOf } from './query';
import { sortRecords } from './sort';

const queryOf = (filter, column = 'number', descending = false) => ({ filter, sort: { column, descending } });
const shown = async (session, ...query) =>
  (await session.recordRows(new Job(), 0, 1e6, queryOf(...query))).map(({ number }) => number);
const defective = () => scannedSession(filesOf(DEFECTIVE_SET));
const plainFile = (payloads) => filesOf({ 'a.rec': concatBytes(payloads.map((payload) => recordPart(payload))) });
async function checked(files) {
  const session = await scannedSession(files);
  await session.checkDataset(new Job());
  return { ...session.dataset(), problems: session.overview().problems };
}

test.each([
  ['label:0', [0, 2, 5]],
  [' Label = 1.0 ', [1, 4, 7]],
  ['label:0.1', [3]],
  ['label>0.1', [1, 4, 7]],
  ['label:<=0.1 label!=0', [3, 6]],
  ['label:−2|1 -name:dog', [6]],
  ['size<=50', [4, 7]],
  ['length<0.05kB', [7]],
  ['size < 0.05 kB key: 8 | 1', [7]],
  ['key:8|1', [0, 7]],
  ['key>6 number>0', [1]],
  ['IMG1', [0, 5, 6]],
  ['“café/a b”', [3]],
  ['name:empty', [7]],
  ['text:"not found"', [4]],
  ['is:cut|no-image', [2, 4, 7]],
  ['-is:duplicate -is:cut', [0, 1, 3, 4, 7]],
  ['same:6', [1, 6]],
])('the filter %j', async (filter, numbers) => {
  expect(await shown(await defective(), filter)).toEqual(numbers);
});

test.each([
  ['lable:3', 'Records have no "lable"'],
  ['label:', 'Write a value after'],
  ['label:1,5', 'several as 3|4'],
  ['size>big', 'is no size'],
  ['name>a', 'cannot be compared'],
  ['is:odd', 'is none of cut'],
  ['same:8', 'has no record 8'],
])('the filter %j is refused', async (filter, message) => {
  await expect(shown(await defective(), filter)).rejects.toThrow(message);
});

test('a filter on what the file lacks is refused, and so is one before the scan', async () => {
  const session = await scannedSession(plainFile(['a']));
  for (const field of ['key', 'name', 'label'])
    await expect(shown(session, `${field}:1`)).rejects.toThrow(`no ${field}s`);
  await expect(shown(await openSession(plainFile(['a'])), 'a')).rejects.toThrow('once the scan');
});

test.each([
  ['', 'labels', false, [6, 0, 2, 5, 3, 1, 4, 7]],
  ['', 'labels', true, [1, 4, 7, 3, 0, 2, 5, 6]],
  ['', 'key', false, [7, 6, 5, 4, 3, 2, 1, 0]],
  ['', 'name', false, [3, 5, 2, 0, 7, 1, 4, 6]],
  ['label:0', 'name', true, [0, 2, 5]],
  ['label:0', 'length', false, [2, 0, 5]],
  ['label:1', 'number', true, [7, 4, 1]],
])('%j is sorted by %s, descending: %s', async (filter, column, descending, numbers) => {
  expect(await shown(await defective(), filter, column, descending)).toEqual(numbers);
});

test('numbers and words are sorted as an array would be, with those that have none last', async () => {
  const values = fc.array(fc.oneof(fc.double(), fc.integer({ min: -3, max: 3 }), fc.constant(NaN)));
  const words = fc.array(fc.stringMatching(/^[a-c]{0,3}$/), { size: 'medium' });
  const expected = (items, isAbsent, descending) =>
    indices(items.length).sort((a, b) => {
      const order = Number(items[a] > items[b]) - Number(items[a] < items[b]);
      return Number(isAbsent(items[a])) - Number(isAbsent(items[b])) || (descending ? -order : order);
    });
  const sorted = async (items, column, descending) => {
    const summary = () => ({ walked: items.length, hasWordKeys: true });
    const records = { summary, firstLabels: async () => (at) => items[at], keyOf: (at) => items[at] };
    return [...(await sortRecords(records, Uint32Array.from(items.keys()), { column, descending }, new Job()))];
  };
  await fc.assert(
    fc.asyncProperty(values, words, fc.boolean(), async (labels, keys, descending) => {
      expect(await sorted(labels, 'labels', descending)).toEqual(expected(labels, Number.isNaN, descending));
      expect(await sorted(keys, 'key', descending)).toEqual(expected(keys, (key) => !key, descending));
    }),
  );
});

test('text is searched and sorted across steps, and a cancelled query can be asked again', async () => {
  const count = 70_000;
  const session = await scannedSession(plainFile(indices(count).map((at) => `Line ${(at * 7919) % count}`)));
  const cancelled = new Job();
  cancelled.control('cancelled');
  await expect(session.recordOrder(cancelled, queryOf('line', 'text'))).rejects.toThrow('cancelled');
  const rows = await session.recordRows(new Job(), 65_530, 65_540, queryOf('line', 'text'));
  expect(rows.map(({ text }) => text)).toEqual(indices(10).map((at) => `Line ${65_530 + at}`));
  expect((await session.recordOrder(new Job(), queryOf('number<3|2 -"e 0"'))).count).toBe(2);
  expect((await session.recordOrder(new Job(), queryOf('"line 6999"'))).count).toBe(11);
});

test('labels and names are found again after a saved walk is restored', async () => {
  const inspect = async () => (await open(testPlatform(), filesOf(DEFECTIVE_SET), new Job())).openFirst();
  const [first, second] = [await inspect(), await inspect()];
  await scan(first, new Job());
  second.contents.records.restore(structuredClone(first.contents.records.snapshot()));
  await scan(second, new Job());
  expect([...(await orderOf(second, queryOf('label:1 img'), new Job()))]).toEqual([1, 4]);
});

test.each(['recordio-sagemaker-dense', 'recordio-images-multilabel-crlf', 'recordio-insightface'])(
  'each label of %s selects as many records as were counted',
  async (name) => {
    const session = await scannedSession(filesAt(madeCase(name).folder));
    for (const [label, count] of session.overview().checkpoint.records.labels.top)
      expect(await shown(session, `label:${label}`)).toHaveLength(count);
  },
);

test('a copy takes the records that are among the numbers and pass the filter', async () => {
  const request = { to: 'recordio', content: 'copy', records: '1-3, 5-', where: '-is:duplicate|cut' };
  const { files } = await roundTrip(await defective(), request);
  const rows = await (await scannedSession(files)).recordRows(new Job(), 0, 9);
  expect(rows.map(({ key }) => key)).toEqual(['7', '5', '1']);
  await expect(roundTrip(await defective(), { ...request, where: 'label:9' })).rejects.toThrow('none passes');
});

test('the check names each flaw, and the report has none until it is run', async () => {
  const session = await defective();
  expect((await reportFrom(session)).checkpoints[0].dataset).toBeUndefined();
  await Promise.all([session.checkDataset(new Job()), session.checkDataset(new Job())]);
  const [{ dataset, problems }] = (await reportFrom(session)).checkpoints;
  expect(dataset).toMatchObject({ whole: 5, unchecked: 0, relabelled: 1 });
  expect(Object.values(dataset.flaws).map(({ records }) => records)).toEqual([[2], [], [4, 7], [5, 6]]);
  expect(problems.map(({ code }) => code)).toEqual(['truncated', 'corrupt', 'duplicate-record']);
});

test('the check says what it did not judge', async () => {
  const withTiff = imageSet([IMAGES.png, IMAGES.tiff].map((content) => ({ label: 0, name: 'a', content })));
  expect(await checked(filesOf(withTiff))).toMatchObject({
    whole: 1,
    unchecked: 1,
    problems: [{ severity: 'warning' }],
  });
  expect(await checked(filesAt(madeCase('recordio-insightface').folder))).toMatchObject({
    whole: 9,
    headers: 4,
    problems: [],
  });
  expect(await checked(plainFile(['a', 'b', '', '', 'a']))).toMatchObject({
    coverage: expect.stringContaining('only duplicates'),
    flaws: { 'no-image': { count: 0 }, duplicate: { records: [4] } },
  });
});
