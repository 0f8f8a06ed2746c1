import { createHash } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { Job } from '../../core/io/job';
import { bytesOfView } from '../../core/tensor/elements';
import { safetensorsFile } from '../../testing/built-files';
import { memoryDestination, tensorRequest } from '../../testing/conversions';
import { filesOf, openSession, testPlatform } from '../../testing/sessions';
import { align, compare } from '../compare/compare';
import { open } from '../open/open';
import { checkpointReport } from '../report/checkpoint';
import { scan } from '../scan/scan';
import { TaskWorker } from './worker';

const chunkBytes = 2 ** 20;
/** Each fills a batch, and ends inside a range. */
const shape = [2900, 2900];
const arrays = [1, 2].map((seed) => new Float32Array(2900 * 2900).map((_, at) => ((at * seed) % 251) - 125));
const tensorOf = (values) => ({ dtype: 'F32', shape, data: bytesOfView(values) });
const fileWith = (a, b) => filesOf({ 'm.safetensors': safetensorsFile({ a: tensorOf(a), b: tensorOf(b) }) });
const files = fileWith(arrays[0], arrays[1]);
const sha256 = (view) => createHash('sha256').update(view).digest('hex');

const opened = async (given, workers) =>
  (await open(testPlatform({ chunkBytes, workers }), given, new Job())).openFirst();

async function tasksOfWorkers(work) {
  const run = vi.spyOn(TaskWorker.prototype, 'run');
  await work();
  const tasks = [...new Set(run.mock.calls.map(([, task]) => task))];
  run.mockRestore();
  return tasks;
}

test.each([
  [true, ['scan'], 1],
  [false, ['scan', 'hash'], 2],
])('with hashing in the scan %s, workers run %s in %i passes', async (hash, tasks, passes) => {
  const [checkpoint, job] = [await opened(files, 1), new Job()];
  const hashed = async () => {
    await scan(checkpoint, job, { hash });
    const { tensors } = await checkpointReport(checkpoint, 'hashes', job);
    expect(tensors.map((tensor) => tensor.sha256)).toEqual(arrays.map(sha256));
  };
  expect(await tasksOfWorkers(hashed)).toEqual(tasks);
  expect(job.progress.done).toBe(passes * 2 * arrays[0].byteLength);
});

test('workers compare scanned checkpoints', async () => {
  const shifted = arrays[1].map((value) => value + 3);
  const sides = [await opened(files, 1), await opened(fileWith(arrays[0], shifted), 1)];
  for (const side of sides) await scan(side, new Job());
  const comparison = await align(sides[0], sides[1], { by: 'name' });
  expect(await tasksOfWorkers(() => compare(comparison, new Job()))).toEqual(['compare']);
  expect(comparison.pairs.map(({ difference }) => difference.maxAbsDiff)).toEqual([0, 3]);
});

test.each(['safetensors', 'lamp', 'tf-v1'])('workers compute a cast to %s, in order', async (format) => {
  const { destination, files: written } = memoryDestination();
  const session = await openSession(files, { chunkBytes, workers: 2 });
  const request = tensorRequest(format, { cast: 'float64' });
  expect(await tasksOfWorkers(() => session.convert(new Job(), request, destination))).toContain('read');
  const output = await opened(written, 0);
  await scan(output, new Job());
  const { tensors } = await checkpointReport(output, 'hashes', new Job());
  expect(tensors.map((tensor) => tensor.sha256)).toEqual(arrays.map((values) => sha256(Float64Array.from(values))));
});
