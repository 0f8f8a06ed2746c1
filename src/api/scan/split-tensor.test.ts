import { expect, test, vi } from 'vitest';
import { SECTION_VALUES } from '../../analysis/statistics/sections';
import { Job } from '../../core/io/job';
import { bytesOfView } from '../../core/tensor/elements';
import { safetensorsFile } from '../../testing/built-files';
import { memoryDestination, tensorRequest } from '../../testing/conversions';
import { filesOf, openSession, testPlatform } from '../../testing/sessions';
import { open } from '../open/open';
import { findingsIn } from './findings';
import { TaskWorker } from '../scheduler/worker';
import { scan } from './scan';

const [WIDTH, DEAD_ROW, LOUD_COLUMN] = [3000, 11_500, 7];
/** Its first section ends inside a row. */
const ROWS = Math.ceil((1.1 * SECTION_VALUES) / WIDTH);
const chunkBytes = 2 ** 20;

const values = new Float32Array(ROWS * WIDTH);
for (let at = 0; at < values.length; at++) values[at] = ((at * 7919) % 2001) - 1000 + (at < SECTION_VALUES ? 0 : 100);
for (let row = 0; row < ROWS; row++) values[row * WIDTH + LOUD_COLUMN] = 20_000;
values.fill(0, DEAD_ROW * WIDTH, (DEAD_ROW + 1) * WIDTH);
// Neither section has enough of it to make a run.
values.fill(0, SECTION_VALUES - 700, SECTION_VALUES + 400);
const files = filesOf({
  'm.safetensors': safetensorsFile({ w: { dtype: 'F32', shape: [ROWS, WIDTH], data: bytesOfView(values) } }),
});

async function scanned(given, workers) {
  const tasks = vi.spyOn(TaskWorker.prototype, 'run');
  const job = new Job();
  const checkpoint = await (await open(testPlatform({ chunkBytes, workers }), given, new Job())).openFirst();
  await scan(checkpoint, job);
  const [{ summary, checked }] = checkpoint.entries;
  const { findings } = findingsIn(checkpoint);
  const helped = tasks.mock.calls.some(([, task]) => task === 'scanPiece');
  tasks.mockRestore();
  return { result: { summary, findings, checked, problems: checkpoint.problems }, helped, progress: job.progress };
}

test('threads share one large tensor, and find exactly what one thread does', async () => {
  const [alone, together] = [await scanned(files, 0), await scanned(files, 2)];
  expect([alone.helped, together.helped]).toEqual([false, true]);
  expect(together.result).toEqual(alone.result);
  expect(together.progress.done).toBe(together.progress.total);

  let [sum, squares] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    sum += values[at];
    squares += values[at] ** 2;
  }
  const { stats, spread } = together.result.summary;
  expect(stats).toMatchObject({ count: values.length, min: -1000, max: 20_000 });
  expect(stats.mean).toBeCloseTo(sum / values.length, 10);
  expect(stats.std).toBeCloseTo(Math.sqrt(squares / values.length - stats.mean ** 2), 9);
  expect(Math.abs(spread.quantiles[spread.quantiles.length >> 1] - 100 / 11)).toBeLessThan(2);
  expect(together.result.findings).toMatchObject([
    { kind: 'zero-run', message: expect.stringContaining('1,100 zeros') },
    { kind: 'zero-rows', indices: [DEAD_ROW] },
    { kind: 'outlier-channel', axis: 1, indices: [LOUD_COLUMN] },
  ]);
});

test.each(['tf-v1', 'pytorch', 'numpy'])('the checksum of a shared %s slice is checked in one pass', async (format) => {
  const { destination, files: written } = memoryDestination();
  await (await openSession(files, { chunkBytes })).convert(new Job(), tensorRequest(format), destination);
  const intact = await scanned(written, 1);
  expect(intact).toMatchObject({ helped: true, result: { checked: true, problems: [] } });
  // The members of a PyTorch zip that hold its version and its byte order are checked too.
  const bytes = values.byteLength + (format === 'pytorch' ? '3\nlittle'.length : 0);
  expect(intact.progress).toMatchObject({ done: bytes, total: bytes });
  // In the first section, and in the last.
  for (const at of [10 ** 8, values.byteLength - 1000]) {
    written[0].content[at] ^= 1;
    const damaged = await scanned(written, 1);
    expect(damaged.result).toMatchObject({ summary: undefined, problems: [{ code: 'bad-checksum' }] });
    written[0].content[at] ^= 1;
  }
});
