// The task that multiplies rows of weights with their inputs, in any thread.
import type { Job } from '../../core/io/job';
import type { Tensor } from '../../core/model/tensor';
import { streamRange } from '../../core/tensor/read-tensor';
import { isKernelFloat } from '../../kernels/kernels';
import { multiplyRows } from '../../kernels/products';
import { withType } from '../../models/recipes/cast';

/** One for each tensor. Parts that share an input are sent only one copy of it. */
export type MultiplyOptions = { start: number; end: number; inputs: Float32Array }[];

export async function multiplyParts(tensors: Tensor[], parts: MultiplyOptions, job: Job): Promise<Float32Array[]> {
  const results: Float32Array[] = [];
  for (const [at, { start, end, inputs }] of parts.entries()) {
    const tensor = tensors[at];
    const dtype = isKernelFloat(tensor.dtype) ? tensor.dtype : 'float32';
    const columns = tensor.shape[1];
    const runs = streamRange(dtype === tensor.dtype ? tensor : withType(tensor, dtype), start * columns, end * columns);
    results.push(await multiplyRows({ dtype, rows: end - start, columns, runs, inputs }, () => job.step()));
  }
  return results;
}
