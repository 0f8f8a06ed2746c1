import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { field, recordPart } from '../testing/built-files';
import { contentsOf, madeCase } from '../testing/corpus';
import { filesOf, openSession, reportFrom, scannedSession } from '../testing/sessions';
import { emptySparseArrays, join, u64, v1Entry, v1Records } from '../testing/oversized-files';
import { bytesOfView } from '../core/tensor/elements';
import { Job } from '../core/io/job';

const reportOn = async (contents) => (await reportFrom(await scannedSession(filesOf(contents)))).checkpoints[0];

test('a TensorFlow data file of zeros is not taken for values', async () => {
  const corpusCase = madeCase('tf-v2-slices');
  const contents = contentsOf(corpusCase);
  for (const name of Object.keys(contents)) if (name.includes('.data-')) contents[name].fill(0);
  const { tensors, problems } = await reportOn(contents);
  expect(problems.map(({ code }) => code)).toContain('bad-checksum');
  expect(tensors.map(({ sha256, stats }) => sha256 ?? stats)).toEqual(corpusCase.expected.tensors.map(() => undefined));
});

test('V1 names that are not UTF-8 keep their own values', async () => {
  const scalar = (key, value) => [
    join('\0', key, '\0\x01\0'),
    field(2, field(3, field(5, bytesOfView(Float32Array.of(value))))),
  ];
  const list = join(...['a\xe9', 'a\xff'].map((name) => v1Entry(name, join(), field(4, join()))));
  const model = await v1Records(list, scalar('a\xe9', 1), scalar('a\xff\0', 2));
  expect(await reportOn({ model })).toMatchObject({
    problems: [],
    tensors: [
      { name: 'a\\xe9', stats: { max: 1 } },
      { name: 'a\\xff', stats: { max: 2 } },
    ],
  });
});

test('a search starts at once anywhere in a vast tensor', async () => {
  const session = await openSession(filesOf({ 'a.params': emptySparseArrays(1, 2 ** 30, 2 ** 22) }));
  expect(await session.findCell(new Job(), 0, { outside: [1, 2] }, [2 ** 29, 0], -1)).toEqual([
    2 ** 29 - 1,
    2 ** 22 - 1,
  ]);
});

test('a record that is too large to hold is hashed like the others', async () => {
  const payloads = [Buffer.alloc(3, 1), Buffer.alloc(2 ** 21 + 1, 2), Buffer.alloc(2 ** 21, 3), Buffer.alloc(5, 4)];
  const hash = createHash('sha256').update(join(...payloads.flatMap((payload) => [u64(payload.length), payload])));
  const { records } = await reportOn({ 'a.rec': join(...payloads.map((payload) => recordPart(payload))) });
  expect(records.sha256).toBe(hash.digest('hex'));
});
