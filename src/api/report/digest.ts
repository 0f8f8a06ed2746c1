import { createHasher } from '#sha256';
import { sumOf } from '../../core/collections';
import { canonicalBytes, countElements, type Elements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { toProblem, type Problem } from '../../core/model/problem';
import { storedBytes, type Tensor } from '../../core/model/tensor';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { TensorReport } from './schema';

export type Hashes = Pick<TensorReport, 'sha256' | 'dequantizedSha256'>;

function byteCount(run: Elements): number {
  return Array.isArray(run) ? sumOf(run, ({ length }) => length) : run.length;
}

/** `cost` turns a run of elements into the job's progress. */
export async function sha256Of(runs: AsyncIterable<Elements>, job: Job, cost = byteCount): Promise<string> {
  const hasher = await createHasher();
  for await (const run of runs) {
    for (const bytes of canonicalBytes(run)) hasher.update(bytes);
    await job.step(cost(run));
  }
  return hasher.digest();
}

/** For each tensor its hashes, or why it could not be read. */
export async function hashTensors(tensors: Tensor[], job: Job): Promise<(Hashes | Problem)[]> {
  const results: (Hashes | Problem)[] = [];
  for (const tensor of tensors)
    results.push(
      await hashTensor(tensor, job).catch((thrown: unknown) => toProblem(thrown, `Tensor "${tensor.name}"`)),
    );
  return results;
}

async function hashTensor(tensor: Tensor, job: Job): Promise<Hashes> {
  const bytesAnElement = storedBytes(tensor) / (volume(tensor.shape) || 1);
  const cost = (run: Elements): number => countElements(tensor.dtype, run) * bytesAnElement;
  const values = await sha256Of(streamRowMajor(tensor, undefined, job), job, cost);
  if (!tensor.blocks) return { sha256: values };
  return { sha256: await sha256Of(tensor.blocks(), job), dequantizedSha256: values };
}
