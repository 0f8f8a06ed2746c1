import { expect, test } from 'vitest';
import { contentsOf, madeCase, mismatches } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';

const theCase = madeCase('gguf-k-quants');
const model = contentsOf(theCase)['model.gguf'];
const third = Math.floor(model.length / 3);
const [first, second, last] = [0, 1, 2].map((at) => model.subarray(at * third, at < 2 ? (at + 1) * third : undefined));
const named = (...parts) =>
  Object.fromEntries(parts.flatMap((part, at) => (part ? [[`model.gguf.part${at + 1}of3`, part]] : [])));
const reportOn = async (contents, workers = 0) => reportFrom(await scannedSession(filesOf(contents), { workers }));

test.each([0, 1])('the parts open as the whole file, with %i other threads', async (workers) => {
  const report = await reportOn(named(first, second, last), workers);
  expect(mismatches(report, theCase.expected)).toEqual([]);
  expect(report.checkpoints).toMatchObject([{ name: 'model.gguf', problems: [] }]);
});

test.each([
  ['model.gguf.part1of3 is missing', named(undefined, second, last)],
  ['model.gguf.part2of3 is missing', named(first, undefined, last)],
  ['model.gguf.part3of3 is missing', named(first, second)],
  ['one of them is cut short', named(first, second.subarray(0, -64), last)],
])('%s, and no value is taken from a wrong place', async (words, contents) => {
  const { checkpoints, problems } = await reportOn(contents);
  const said = [...problems, ...checkpoints.flatMap((checkpoint) => checkpoint.problems)];
  expect(said).toMatchObject([{ severity: 'error', message: expect.stringContaining(words) }]);
  const right = theCase.expected.tensors.map(({ sha256 }) => sha256);
  const hashes = checkpoints.flatMap(({ tensors }) => tensors.flatMap(({ sha256 }) => sha256 ?? []));
  expect(right).toEqual(expect.arrayContaining(hashes));
});
