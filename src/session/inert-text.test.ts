import { expect, test } from 'vitest';
import { lampList, recordPart } from '../testing/built-files';
import { PLAIN_QUERY, roundTrip, TARGETS, tensorRequest } from '../testing/conversions';
import { filesOf, reportFrom, scannedSession } from '../testing/sessions';
import { join, safetensors } from '../testing/oversized-files';
import { Job } from '../core/io/job';

const sessionWith = (...names) =>
  scannedSession(filesOf(lampList(Object.fromEntries(names.map((name) => [name, [1]])))));

test.each([
  ['=1+1', "'=1+1"],
  ['+a', "'+a"],
  ['-2+3', "'-2+3"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' =a', "' =a"],
  ['a,=b', '"a,=b"'],
  ['a;=b', '"a;=b"'],
  ['a\t=b', '"a\t=b"'],
  ['a\n=b', '"a\n=b"'],
  ['",=b', '""",=b"'],
])('the name %j is no formula in a CSV', async (name, cell) => {
  expect(await (await sessionWith(name)).tableCsv(new Job(), PLAIN_QUERY)).toContain(`\r\n${cell},`);
});

test.each(['../a', 'a/b', 'a\\b', 'C:a', '..', 'a\u202eb'])('%j cannot name an output', async (stem) => {
  const request = tensorRequest('safetensors', { name: stem });
  await expect(roundTrip(await sessionWith('a'), request)).rejects.toThrow('The name must not');
});

test('no member of an .npz leads out of its folder', async () => {
  const session = await sessionWith('a/b', '../c', '/d', 'e/../../f', '..\\g', 'C:\\h', 'C:../i');
  const { reopened } = await roundTrip(session, tensorRequest('numpy'));
  expect(reopened.tensors.map(({ name }) => name)).toEqual(['a/b', '__/c', 'd', 'e/__/__/f', '__\\g', 'h', '__/i']);
});

test.each(TARGETS)('names that every object has are kept in %s', async (format) => {
  const names = ['__proto__', 'constructor', 'toString'];
  const { reopened } = await roundTrip(await sessionWith(...names), tensorRequest(format));
  expect(reopened.tensors.map(({ name }) => name).sort()).toEqual(names);
});

test('__proto__ in metadata is a key like any other', async () => {
  const header = '{"__metadata__":{"__proto__":"x"},"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}';
  const session = await scannedSession(filesOf({ model: safetensors(header, 'a') }));
  expect(JSON.stringify((await reportFrom(session)).checkpoints[0].metadata)).toBe('{"__proto__":"x"}');
  expect(session.metadata(new Job(), [], 0, 9).rows).toMatchObject([{ key: '__proto__', text: 'x' }]);
  expect(session.metadata(new Job(), ['constructor'], 0, 9).rows).toEqual([]);
});

test('a payload of markup is never offered as an image or a page', async () => {
  const pages = ['<svg xmlns="http://www.w3.org/2000/svg"/>', '<!doctype html><p>'];
  const files = { 'a.rec': join(...pages.map((page) => recordPart(page))), 'a.lst': '0\t0\ta.svg\n1\t0\tb.html\n' };
  const session = await scannedSession(filesOf(files));
  for (const record of pages.keys()) {
    expect(await session.recordImage(new Job(), record)).toBeUndefined();
    expect(await session.recordPayload(new Job(), record)).toMatchObject({ mime: 'application/octet-stream' });
  }
});
