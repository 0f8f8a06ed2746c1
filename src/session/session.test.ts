import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { lampList, TEXT_ENCODINGS } from '../testing/built-files';
import { contentsOf, madeCase } from '../testing/corpus';
import { memoryDestination, tensorRequest } from '../testing/conversions';
import { filesOf, testPlatform, openSession, reportFrom, scannedSession } from '../testing/sessions';
import { indices, sumOf } from '../core/collections';
import { Job } from '../core/io/job';
import { fail } from '../core/model/problem';
import { createSession } from './session';
import { open } from '../api/open/open';
import { scannedByWorker } from '../testing/workers';

/** Enough tensors for three batches. */
const many = filesOf(lampList(Object.fromEntries(indices(2500).map((i) => [`t${i}`, [i, i + 2]]))));
const meansOf = async (session) => (await reportFrom(session)).checkpoints[0].tensors.map(({ stats }) => stats?.mean);
const MEANS = indices(2500).map((i) => i + 1);

async function sessionWith(changes, files = many) {
  const session = createSession({ ...testPlatform(), ...changes });
  await session.open(new Job(), files);
  return session;
}

test('workers share a scan, and its progress adds up', async () => {
  const session = await openSession(many, { workers: 2 });
  const job = new Job();
  await session.scan(job);
  expect(job.progress).toEqual({ done: 20_000, total: 20_000 });
  expect(await meansOf(session)).toEqual(MEANS);
});

test.each([
  ['running', 2],
  ['paused', 3],
])('a conversion during a scan that is %s reads a tensor %i times in all', async (state, times) => {
  const files = filesOf(lampList({ large: indices(50_000) }));
  const scan = new Job();
  let read = 0;
  let begun;
  const hasBegun = new Promise((resolve) => (begun = resolve));
  const openFile = (file) => {
    const input = testPlatform({ chunkBytes: 20_000 }).openFile(file);
    return {
      ...input,
      async *stream(offset, length) {
        for await (const chunk of input.stream(offset, length)) {
          read += chunk.length;
          if (scan.progress.done > 0) begun();
          await setTimeout(5);
          yield chunk;
        }
      },
    };
  };
  const session = await sessionWith({ openFile }, files);
  read = 0;
  const scanned = session.scan(scan);
  await hasBegun;
  scan.control(state);
  const job = new Job();
  await session.convert(job, tensorRequest('safetensors'), memoryDestination().destination);
  scan.control('running');
  await scanned;
  expect(Math.round(read / 200_000)).toBe(times);
  expect(job.progress.done).toBe(job.progress.total);
});

/** Each tensor is `many`'s, with its first value lowered by its number. */
const lowered = filesOf(lampList(Object.fromEntries(indices(2500).map((i) => [`t${i}`, [0, i + 2]]))));

test('workers share a comparison, and read each side once', async () => {
  const session = await scannedSession(many, { workers: 2 });
  await session.compareWith(new Job(), lowered);
  const job = new Job();
  await session.scan(job);
  expect(job.progress).toEqual({ done: 40_000, total: 40_000 });
  expect((await reportFrom(session)).comparison.tensors.map(({ maxAbsDiff }) => maxAbsDiff)).toEqual(indices(2500));
});

test('a worker gives no difference from a partner whose file changed', async () => {
  const openFile = (file) => ({
    ...testPlatform().openFile(file),
    confirmUnchanged: async () => file.changes?.() && fail('file-changed', 'The blob was changed.'),
  });
  let changed = false;
  const ids = [lowered, many.map((file) => ({ ...file, changes: () => changed }))];
  const [own, other] = await Promise.all(
    ids.map(async (refs) => (await open(testPlatform(), refs, new Job())).require(0)),
  );
  const scans = (id) => scannedByWorker(own, [own.all[id]], { ...testPlatform(), openFile }, other);
  expect(await scans(3)).toMatchObject([{ difference: { maxAbsDiff: 3 } }]);
  changed = true;
  const [{ summary, difference }] = await scans(4);
  expect([summary.stats.max, difference]).toEqual([6, undefined]);
});

test.each([
  ['fails', { call: () => Promise.reject(new Error('out of memory')), lost: new Promise(() => {}) }],
  [
    'dies',
    {
      call: () => new Promise(() => {}),
      get lost() {
        return Promise.reject(new Error('out of memory'));
      },
    },
  ],
])('the work of a worker that %s is done without it, and that is reported', async (_, broken) => {
  const borrow = () => [{ ...broken, listen() {}, control() {}, close() {} }];
  const session = await sessionWith({ threads: { streamsEach: 2, borrow } });
  await session.scan(new Job());
  expect(await meansOf(session)).toEqual(MEANS);
  expect((await reportFrom(session)).checkpoints[0].problems).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/^A worker thread failed.*out of memory/) },
  ]);
});

test('a cancelled scan goes on from where it stopped', async () => {
  const job = new Job();
  const confirmUnchanged = async () => job.progress.done > 0 && job.control('cancelled');
  const session = await sessionWith({ openFile: (file) => ({ ...testPlatform().openFile(file), confirmUnchanged }) });
  await expect(session.scan(job)).rejects.toThrow('cancelled');
  const scanned = (await meansOf(session)).filter((mean) => mean !== undefined).length;
  expect(scanned).toBeGreaterThan(0);
  expect(scanned).toBeLessThan(2500);
  const resumed = new Job();
  await session.scan(resumed);
  expect(resumed.progress.total).toBe((2500 - scanned) * 8);
  expect(await meansOf(session)).toEqual(MEANS);
});

test('an opening that is cancelled leaves open what was', async () => {
  const job = new Job();
  const stuck = { confirmUnchanged: () => new Promise(() => job.control('cancelled')) };
  const openFile = (file) => ({ ...testPlatform().openFile(file), ...(lowered.includes(file) && stuck) });
  const session = await sessionWith({ openFile }, filesOf(lampList({ a: [1] })));
  await expect(session.open(job, lowered)).rejects.toThrow('cancelled');
  expect(session.overview().checkpoint.tensors).toBe(1);
});

test('nothing is kept of a file that changed during the scan', async () => {
  const confirmUnchanged = async () => fail('file-changed', 'The blob was changed.');
  const job = new Job();
  const openFile = (file) => ({
    ...testPlatform().openFile(file),
    confirmUnchanged: async () => job.progress.done > 0 && confirmUnchanged(),
  });
  const session = await sessionWith({ openFile }, filesOf(lampList({ a: [1] })));
  await session.scan(job);
  expect(session.overview().problems).toMatchObject([{ code: 'file-changed', tensor: 'a' }]);
  expect(await session.summary(new Job(), 0)).toBeUndefined();
});

test.each(Object.keys(TEXT_ENCODINGS))('a lamp descriptor can be in %s', async (encoding) => {
  const files = lampList({ größe: [1, 2] });
  const session = await scannedSession(filesOf({ ...files, list: TEXT_ENCODINGS[encoding](files.list) }));
  expect((await reportFrom(session)).checkpoints[0].tensors).toMatchObject([{ name: 'größe', stats: { mean: 1.5 } }]);
});

test('the byte map of a blob tells tensors from padding', async () => {
  const contents = contentsOf(madeCase('lamp-all-dtypes'));
  const { tensors, byteLength } = JSON.parse(new TextDecoder().decode(contents['tensors.json']));
  const { segments, totals } = await (await openSession(filesOf(contents))).byteMap(new Job(), 'tensors.json.data');
  const stored = sumOf(tensors, (tensor) => tensor.byteLength);
  expect(Object.fromEntries(totals)).toEqual({ tensor: stored, padding: byteLength - stored });
  expect(segments.filter(({ kind }) => kind === 'tensor')).toMatchObject(
    tensors.map((entry, tensor) => ({ tensor, offset: entry.byteOffset, length: entry.byteLength })),
  );
});
