import { expect, test } from 'vitest';
import { concatBytes } from '../../../../core/io/bytes';
import { Job } from '../../../../core/io/job';
import { bytesOfView } from '../../../../core/tensor/elements';
import { recordPart } from '../../../../testing/built-files';
import { filesOf, scannedSession } from '../../../../testing/sessions';

const JPEG = Uint8Array.of(0xff, 0xd8, 0xff, 0xe0);

/** One label goes in the header itself, and several after it. */
function image(id, ...labels) {
  const words = Uint32Array.of(labels.length > 1 ? labels.length : 0, 0, id, 0, 0, 0);
  if (labels.length === 1) new Float32Array(words.buffer)[1] = labels[0];
  return concatBytes([bytesOfView(words), bytesOfView(new Float32Array(labels.length > 1 ? labels : [])), JPEG]);
}

/** Each record as "name: labels", and what is said. */
async function shown(payloads, lst, keys?) {
  const parts = payloads.map((payload) => recordPart(payload));
  const idx = keys?.map((key, at) => `${key}\t${concatBytes(parts.slice(0, at)).length}\n`).join('');
  const session = await scannedSession(
    filesOf({ 'a.rec': concatBytes(parts), 'a.lst': lst, ...(idx && { 'a.idx': idx }) }),
  );
  const rows = await session.recordRows(new Job(), 0, 9);
  return {
    rows: rows.map(({ name = '', labels }) => `${name}: ${labels?.first.join() ?? ''}`),
    said: session
      .overview()
      .problems.map(({ message }) => message)
      .join('\n'),
  };
}

const two = [image(0, 0.1), image(1, 1)];

test.each([
  ['more images than were packed', two, '1\t1\tb\n7\t3\tc\n0\t0.100000\ta\n', ['a: 0.1', 'b: 1']],
  ['empty paths', two, '0\t0.1\t\n1\t1.000000\t\n', [': 0.1', ': 1']],
  [
    'empty paths whose tabs were trimmed',
    [image(0, 1, 2), image(1, 3, 4)],
    '0\t1.0\t2.0\n1\t3.0\t4.0',
    [': 1,2', ': 3,4'],
  ],
  ['numbers as paths', two, '0\t0.1\t17\n1\t1\t0018\n', ['17: 0.1', '0018: 1']],
  ['no labels', two, '0\ta\n1\tb\n', ['a: 0.1', 'b: 1']],
  [
    "InsightFace's layout",
    [image(1, 5, 1), image(2, 6, 1)],
    '1\ta\t5\t0\t0\t9\t9\r\n\r\n1\tb\t6\r\n',
    ['a: 5,1', 'b: 6,1'],
  ],
])('a list with %s is taken as it is meant', async (_, payloads, lst, rows) => {
  expect(await shown(payloads, lst)).toEqual({ rows, said: '' });
});

test('a line that cannot be read costs only its own name', async () => {
  const { rows, said } = await shown(two, '0\tn/a\ta\n1.0\t1\tb\n');
  expect(rows).toEqual([': 0.1', 'b: 1']);
  expect(said).toMatch(/^a.lst has 1 line other than .*left out.$/);
});

test('records that all have the id 0 go by their keys', async () => {
  const payloads = [image(0, 1), image(0, 1)];
  expect(await shown(payloads, '4\t1\ta\n5\t1\tb\n', [5, 4])).toEqual({ rows: ['b: 1', 'a: 1'], said: '' });
  expect(await shown(payloads, '0\t1\ta\n1\t1\tb\n')).toEqual({
    rows: [': 1', ': 1'],
    said: expect.stringContaining('Add the .idx'),
  });
});

test.each([
  ['another label', two, '0\t0.1\ta\n1\t2\tb\n', 'gives 1 record other labels, first record 1'],
  ['an id too few', two, '1\t1\tb\n', 'has no line for 1 record, first record 0'],
  [
    'other boxes',
    [image(0, 2, 5, 0.5), image(1, 2, 5, 0.25)],
    '0\t2\t5\t0.25\ta\n1\t2\t5\t0.5\tb\n',
    'gives 2 records other',
  ],
  [
    'a line too few, from InsightFace',
    [image(1, 5, 1), image(2, 6, 1)],
    '1\tb\t6\n',
    'has no line for 1 record and gives 1',
  ],
])('a list with %s names no record', async (_, payloads, lst, message) => {
  const { rows, said } = await shown(payloads, lst);
  expect(said).toContain(message);
  expect(rows.filter((row) => !row.startsWith(':'))).toEqual([]);
});

test.each([
  ['only the first', two, ['a: 0.1,7', 'b: 1,16777217']],
  ['none', [JPEG, JPEG], ['a: 0.1,7', 'b: 1,16777217']],
])('labels of which the records have %s come from the list', async (_, payloads, rows) => {
  expect(await shown(payloads, '0\t0.1\t7\ta\n1\t1\t16777217\tb\n', [0, 1])).toEqual({
    rows,
    said: expect.stringContaining('a.lst has labels that a.rec lacks, for 2 records'),
  });
});

test('labels that agree only after rounding to float32 are named', async () => {
  const records = [image(0, 30411203), image(1, 30411204)];
  const { said } = await shown(records, '0\t30411203\ta\n1\t30411204\tb\n');
  expect(said).toMatch(/a\.lst agrees with a\.rec only after rounding.* 1 line: .*30411203 is stored as 30411204/);
});
