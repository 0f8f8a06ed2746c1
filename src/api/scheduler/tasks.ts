// The work that any thread can do. A task takes tensors and options, and gives plain data.
import { fillFrom } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { bytesOf } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { streamRange } from '../../core/tensor/read-tensor';
import type { MultiplyOptions } from '../probe/multiply';
import { scanBatch, type BatchOptions, type SourceFiles } from '../scan/batch';
import type { Piece } from '../scan/split-tensor';

export interface TaskContext {
  job: Job;
  /** By a stored recipe's `source`. */
  sources: SourceFiles[];
}

interface RangeOptions {
  start: number;
  end: number;
  /** Shared memory, which saves copying the result between threads. */
  into?: Uint8Array;
}

const TASKS = {
  scan(tensors: Tensor[], options: BatchOptions, { job, sources }: TaskContext) {
    return scanBatch(tensors, options, sources, job);
  },
  async scanPiece([tensor]: Tensor[], options: { piece: Piece; packed: boolean }, { job, sources }: TaskContext) {
    const { scanPiece } = await import('../scan/split-tensor');
    return scanPiece({ tensor, packed: options.packed }, options.piece, sources[0], job);
  },
  async hash(tensors: Tensor[], _: undefined, { job }: TaskContext) {
    return (await import('../report/digest')).hashTensors(tensors, job);
  },
  async compare(tensors: Tensor[], magnitudes: number[], { job }: TaskContext) {
    return (await import('../compare/compare-entries')).compareBatch(tensors, magnitudes, job);
  },
  async multiply(tensors: Tensor[], options: MultiplyOptions, { job }: TaskContext) {
    return (await import('../probe/multiply')).multiplyParts(tensors, options, job);
  },
  /** For numbers. It gives nothing back if it has filled `into`. */
  async read([tensor]: Tensor[], { start, end, into }: RangeOptions) {
    const bytes = into ?? new Uint8Array((end - start) * bytesOf(tensor.dtype));
    if ((await fillFrom(streamRange(tensor, start, end), bytes)) !== bytes.length)
      fail('gap', `Some values of tensor "${tensor.name}" are missing.`);
    return into ? undefined : bytes;
  },
};

export type TaskName = keyof typeof TASKS;
export type TaskOptions<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[1];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export function runTask(name: TaskName, tensors: Tensor[], options: unknown, context: TaskContext): Promise<unknown> {
  return TASKS[name](tensors, options as never, context);
}
