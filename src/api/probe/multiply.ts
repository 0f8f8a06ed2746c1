// The task that multiplies rows of weights with their inputs, in any thread.
import type { Job } from '../../core/io/job';
import { wholeBox } from '../../core/model/box';
import type { Tensor } from '../../core/model/tensor';
import { numericBytes } from '../../core/tensor/elements';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
import { cropped } from '../../core/tensor/strided-view';
import { isKernelFloat } from '../../kernels/kernels';
import { multiplyRows } from '../../kernels/products';
import { withType } from '../../models/recipes/cast';

/** One for each tensor. Parts that share an input are sent only one copy of it. */
export type MultiplyOptions = { start: number; end: number; inputs: Float32Array }[];

export async function* streamRows(tensor: Tensor, start: number, end: number): AsyncGenerator<Uint8Array> {
  const whole = wholeBox(tensor.shape);
  const box = { start: whole.start.with(0, start), size: whole.size.with(0, end - start) };
  // Rows that are stored as rows come straight from the file's stream, with no buffer between.
  const isDirect = !tensor.slices[0].fault && (await isStoredRowMajor(tensor));
  for await (const run of isDirect ? streamRowMajor(cropped(tensor, box)) : streamRowMajor(tensor, box))
    yield numericBytes(run);
}

export async function multiplyParts(tensors: Tensor[], parts: MultiplyOptions, job: Job): Promise<Float32Array[]> {
  const results: Float32Array[] = [];
  for (const [at, { start, end, inputs }] of parts.entries()) {
    const tensor = tensors[at];
    const dtype = isKernelFloat(tensor.dtype) ? tensor.dtype : 'float32';
    const runs = streamRows(dtype === tensor.dtype ? tensor : withType(tensor, dtype), start, end);
    results.push(
      await multiplyRows({ dtype, rows: end - start, columns: tensor.shape[1], runs, inputs }, () => job.step()),
    );
  }
  return results;
}
