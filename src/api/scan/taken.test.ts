import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { Scans } from '../open/scans';
import { leftByScan } from './taken';

test('a tensor whose scan ends while the waiting job takes a step is not left to be read again', async () => {
  const entry = { tensor: { slices: [{ bytes: 100 }] }, scanned: false, id: 0 };
  const scans = new Scans();
  const readers = scans.readers.set(0, new Job());
  const job = new Job();
  const step = job.step.bind(job);
  job.step = (bytes) => step(bytes).then(() => void (readers.clear(), (entry.scanned = true)));
  expect(await leftByScan(scans, [entry] as never, job)).toEqual([]);
  expect(job.progress).toEqual({ done: 100, total: 100 });
});
