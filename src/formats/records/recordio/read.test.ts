import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { field, recordPart, TEXT_ENCODINGS } from '../../../testing/built-files';
import { filesOf, openSession, reportFrom, scannedSession } from '../../../testing/sessions';
import { concatBytes, decodeText, encodeText } from '../../../core/io/bytes';
import { indices } from '../../../core/collections';
import { bytesOfView } from '../../../core/tensor/elements';
import { Job } from '../../../core/io/job';
import { countLabel, labelCounter, labelCounts } from '../label-counter';

const STRIDE = 32;
const textOf = (number) => `record ${number}`.padEnd(STRIDE - 8, '.');
const recordsOf = (count) => concatBytes(indices(count).map((number) => recordPart(textOf(number))));
const linesOf = (count, line) => `${indices(count).map(line).join('\n')}\n`;
const payloadText = async (session, number) => decodeText((await session.recordPayload(new Job(), number)).bytes);

test.each([
  ['a length that is too long', [320 + 4, 1, 101], [10]],
  ['a length past the end', [320 + 6, 1, 0xff], [10]],
  ['a bad flag', [320 + 7, 1, 0xe0], [10]],
  ['a lost magic', [320, 1, 0], [10]],
  ['three lost bytes', [320 + 12, 3], [10]],
  ['forty-one lost bytes', [320 + 12, 41], [10, 11]],
  ['five bytes between records', [320, 0, 1, 2, 3, 4, 5], []],
  ['a lost start', [0, 37], [0, 1]],
])('all other records are found past %s', async (_, [at, removed, ...inserted], lost) => {
  const bytes = Uint8Array.from([...recordsOf(40)].toSpliced(at, removed, ...inserted));
  const session = await scannedSession(filesOf({ 'a.rec': bytes }));
  const { checkpoint, problems } = session.overview();
  expect(problems).toMatchObject([{ code: 'corrupt', file: 'a.rec' }]);
  const found = await Promise.all(indices(checkpoint.records.count).map((number) => payloadText(session, number)));
  expect(found).toEqual(
    indices(40)
      .filter((number) => !lost.includes(number))
      .map(textOf),
  );
});

test('the record before damage is said to be in doubt, as its length may be too short', async () => {
  const session = await scannedSession(filesOf({ 'a.rec': recordsOf(40).with(320 + 4, 8) }));
  expect(session.overview().problems[0].message).toContain('The record before them may be damaged too');
});

test('a late record that is cut off the 4-byte grid changes how earlier ones are joined', async () => {
  const split = (start) => [recordPart(start, 1), recordPart('end', 3)];
  const session = await scannedSession(filesOf({ a: concatBytes([...split('four'), recordsOf(20), ...split('odd')]) }));
  expect(session.overview().checkpoint.records).toMatchObject({ count: 22, multipart: 2, bytes: 7 + 20 * 24 + 6 });
  expect(await payloadText(session, 0)).toBe('fourend');
});

test.each(Object.keys(TEXT_ENCODINGS))('an .idx and an .lst of many pages can be in %s', async (encoding) => {
  const encode = TEXT_ENCODINGS[encoding];
  const files = filesOf({
    'a.rec': recordsOf(8000),
    'a.idx': encode(linesOf(8000, (line) => `${line}\t${(7999 - line) * STRIDE}`)),
    'a.lst': encode(linesOf(8000, (line) => `${line}\t1.0\t\u010a café/${line}.jpg`)),
  });
  const session = await scannedSession(files);
  expect(session.overview().problems).toMatchObject([{ message: expect.stringContaining('lacks, for 8,000 records') }]);
  for (const key of [0, 4321, 7999]) {
    const number = session.findRecord(new Job(), String(key));
    const [row] = await session.recordRows(new Job(), number, number + 1);
    expect(row).toMatchObject({ number: 7999 - key, key: String(key), name: `\u010a café/${key}.jpg` });
  }
});

test('keys can be words, or numbers that a float would change', async () => {
  const keys = ['two words', '007', '7', '-1', '18446744073709551615'];
  const idx = linesOf(5, (line) => `${keys[line]}\t${line * STRIDE}`);
  const session = await scannedSession(filesOf({ 'a.rec': recordsOf(5), 'a.idx': idx }));
  expect([...keys, '8'].map((key) => session.findRecord(new Job(), key))).toEqual([0, 1, 2, 3, 4, undefined]);
  expect((await session.recordRows(new Job(), 0, 9)).map(({ key }) => key)).toEqual(keys);
});

test.each([
  [3, 150_001],
  [3000, 37],
  [4, 2 ** 15],
])('%i SageMaker rows of %i values stack into a tensor', async (rows, width) => {
  const values = new Float32Array(rows * width).map((_, i) => i);
  const records = indices(rows).map((row) => {
    const tensor = field(2, field(1, bytesOfView(values.subarray(row * width, (row + 1) * width))));
    return recordPart(field(1, concatBytes([field(1, encodeText('x')), field(2, tensor)])));
  });
  const session = await scannedSession(filesOf({ a: concatBytes(records) }));
  const sha256 = createHash('sha256').update(values).digest('hex');
  expect((await reportFrom(session)).checkpoints[0].tensors).toMatchObject([{ shape: [rows, width], sha256 }]);
  const { cells } = await session.cells(new Job(), 0, { start: [1, width - 1], size: [2, 1] });
  expect(cells).toEqual([String(2 * width - 1), String(3 * width - 1)]);
});

const MANY = 100_000;
const many = recordsOf(MANY);

/** A job that calls back before each of its steps. */
function watchedJob(onStep) {
  const job = new Job();
  const step = job.step.bind(job);
  return Object.assign(job, { step: (amount) => (onStep(job), step(amount)) });
}

test('with an .idx, the last record can be read before the walk reaches it', async () => {
  const session = await openSession(filesOf({ 'a.rec': many, 'a.idx': linesOf(MANY, (i) => `${i}\t${i * STRIDE}`) }));
  const records = () => session.overview().checkpoint.records;
  const stopping = watchedJob((job) => records().walked > 0 && job.control('cancelled'));
  await expect(session.scan(stopping)).rejects.toThrow('cancelled');
  expect(records()).toMatchObject({ count: MANY, complete: false });
  expect(await payloadText(session, session.findRecord(new Job(), String(MANY - 1)))).toBe(textOf(MANY - 1));
});

test('a scan that starts while a cancelled one is still reading counts no record twice', async () => {
  const session = await openSession(filesOf({ 'a.rec': many }));
  const job = new Job();
  const cancelled = expect(session.scan(job)).rejects.toThrow('cancelled');
  for (let turn = 0; turn < 20; turn++) await Promise.resolve();
  job.control('cancelled');
  await Promise.all([cancelled, session.scan(new Job())]);
  expect(session.overview().checkpoint.records).toMatchObject({ count: MANY, bytes: MANY * 24, complete: true });
});

test('the most frequent labels are found among many', () => {
  const counter = labelCounter();
  for (const label of [...indices(9000).reverse(), 4000, 4000, 8999]) countLabel(counter, label);
  const top = [[4000, 3], [8999, 2], ...indices(998).map((label) => [label, 1])];
  expect(labelCounts(counter)).toEqual({ top, distinct: 9000 });
});
