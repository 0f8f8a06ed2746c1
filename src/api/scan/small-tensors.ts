// For a tensor of a few hundred values, a stream of its own costs more than its statistics, so neighbours share one read.
import { MagnitudeSums } from '../../analysis/statistics/magnitude-sums';
import { oddChannelsOf } from '../../analysis/statistics/odd-channels';
import { SORTED_IN_SCAN } from '../../analysis/statistics/sections';
import { summarizeFew } from '../../analysis/statistics/summary';
import { readBytes, type ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import { isAbort } from '../../core/model/problem';
import { storedBytes } from '../../core/model/tensor';
import { plainPlaceOf } from '../../core/tensor/plain-slice';
import type { ScanSubject, TensorScan } from './scan-tensor';

const MAX_RUN_BYTES = 2 ** 17;
/** As much as a format puts between tensors to align them. */
const MAX_GAP_BYTES = 64;

/** Tensors that follow one another in a file. */
interface Run {
  source: ByteSource;
  start: number;
  end: number;
  offsets: number[];
}

function runFrom(batch: ScanSubject[], first: number): Run | undefined {
  let run: Run | undefined;
  for (let at = first; at < batch.length; at++) {
    const { tensor } = batch[at];
    const place = volume(tensor.shape) <= SORTED_IN_SCAN ? plainPlaceOf(tensor) : undefined;
    if (!place) break;
    const { source, offset } = place;
    run ??= { source, start: offset, end: offset, offsets: [] };
    const gap = offset - run.end;
    if (source !== run.source || gap < 0 || gap > MAX_GAP_BYTES || offset - run.start > MAX_RUN_BYTES) break;
    run.offsets.push(offset);
    run.end = offset + storedBytes(tensor);
  }
  return run;
}

/** Scans as many as it can from `first` on. It leaves a read that fails to `scanTensor`, which names the cause. */
export async function scanSmallRun(batch: ScanSubject[], first: number, job: Job): Promise<TensorScan[]> {
  const run = runFrom(batch, first);
  if (!run) return [];
  const bytes = await readBytes(run.source, run.start, run.end - run.start).catch((thrown: unknown) => {
    if (isAbort(thrown)) throw thrown;
  });
  if (!bytes) return [];
  let done = 0;
  const scans = run.offsets.map((offset, at) => {
    const subject = batch[first + at];
    const start = offset - run.start;
    const end = start + storedBytes(subject.tensor);
    done += end - start;
    return scanHeld(
      subject,
      start % bytesOf(subject.tensor.dtype) === 0 ? bytes.subarray(start, end) : bytes.slice(start, end),
    );
  });
  await job.step(done);
  return scans;
}

function scanHeld({ tensor: { dtype, shape, slices }, packed }: ScanSubject, elements: Uint8Array): TensorScan {
  const channels = !packed && MagnitudeSums.suits(dtype, shape) ? new MagnitudeSums(dtype, shape) : undefined;
  channels?.startSlice(slices[0], [...shape.keys()]);
  const summary = summarizeFew(dtype, elements, channels);
  return {
    summary,
    oddLines: channels && oddChannelsOf(channels.sums, shape, dtype),
    checked: false,
    nulEnded: false,
    faults: [],
  };
}
