// Scans a batch of neighbouring tensors, in any thread.
import { PairWatcher } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import { isAbort, toProblem } from '../../core/model/problem';
import { storedBytes, type Tensor } from '../../core/model/tensor';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { scanTensor, type ScanSubject, type TensorScan } from './scan-tensor';
import { scanSmallRun } from './small-tensors';

/** The files of a checkpoint that is being read. */
export interface SourceFiles {
  name: string;
  confirmUnchanged(): Promise<void>;
}

export interface BatchOptions {
  /** One for each tensor to scan. Any further tensors are partners. */
  packed: boolean[];
  /** By a tensor's index, the index of the tensor to compare it with. Those are of the second source. */
  partners: Map<number, number>;
  hash?: boolean;
}

export function filesOf({ found, origin }: OpenCheckpoint): SourceFiles {
  return { name: found.name, confirmUnchanged: () => origin.confirmUnchanged() };
}

export async function scanBatch(
  tensors: Tensor[],
  { packed, partners, hash }: BatchOptions,
  sources: SourceFiles[],
  job: Job,
): Promise<TensorScan[]> {
  const batch = packed.map((isPacked, index) => ({ tensor: tensors[index], packed: isPacked }));
  const results: TensorScan[] = [];
  while (results.length < batch.length) {
    const [subject, partner] = [batch[results.length], partners.get(results.length)];
    const small = partners.size > 0 ? [] : await scanSmallRun(batch, results.length, job);
    if (small.length > 0) results.push(...small);
    else if (partner !== undefined) results.push(await scanAgainst(tensors[partner], subject.tensor, job));
    else results.push(await (hash ? scanAndHash(subject, job) : scanTensor(subject.tensor, job, subject)));
  }
  try {
    await sources.at(1)?.confirmUnchanged();
  } catch {
    // The pairs are compared again afterwards, which reports the change.
    for (const result of results) result.difference = undefined;
  }
  return unlessChanged(sources[0], tensors, results);
}

export async function scanIfUnchanged(
  checkpoint: OpenCheckpoint,
  { tensor }: Entry,
  scan: (tensor: Tensor) => Promise<TensorScan>,
): Promise<TensorScan> {
  return (await unlessChanged(filesOf(checkpoint), [tensor], [await scan(tensor)]))[0];
}

/** If a file changed while it was read, every result becomes that fault. */
async function unlessChanged(files: SourceFiles, tensors: Tensor[], results: TensorScan[]): Promise<TensorScan[]> {
  try {
    await files.confirmUnchanged();
    return results;
  } catch (thrown) {
    const fault = toProblem(thrown, files.name);
    return results.map((_, at) => ({ faults: tensors[at].slices.map((_, index) => [index, fault]) }));
  }
}

/** A tensor that is not streamed in row-major order gets no hash here, and is read again for it. */
async function scanAndHash({ tensor, packed }: ScanSubject, job: Job): Promise<TensorScan> {
  if (tensor.blocks || !(await isStoredRowMajor(tensor).catch(() => false))) return scanTensor(tensor, job, { packed });
  let sha256: string | undefined;
  async function* watch(runs: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const hasher = await (await import('#sha256')).createHasher();
    for await (const run of runs) {
      hasher.update(run);
      yield run;
    }
    sha256 = hasher.digest();
  }
  return { ...(await scanTensor(tensor, job, { packed, watch })), sha256 };
}

/** The job already expects the bytes of both. A pair that cannot be compared in this pass is compared afterwards. */
async function scanAgainst(a: Tensor, b: Tensor, job: Job): Promise<TensorScan> {
  try {
    if (await isStoredRowMajor(b)) {
      const watcher = new PairWatcher({ dtype: a.dtype, runs: streamRowMajor(a, undefined, job) }, b.dtype, 1);
      const scan = await scanTensor(b, job, { watch: (runs) => watcher.watch(runs) });
      await job.step(storedBytes(a));
      return { ...scan, difference: watcher.difference };
    }
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
  }
  job.expect(storedBytes(b));
  return scanTensor(b, job);
}
