// Runs tasks over recipes on every core. A task gives the same result in any thread.
import { indices } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { warning, type Problem } from '../../core/model/problem';
import { plainArraysOf } from '../../core/tensor/plain-slice';
import type { Recipe } from '../../models/recipes/recipe';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { Sources } from './sources';
import { runTask, type TaskName, type TaskOptions, type TaskResult } from './tasks';
import { WorkQueue } from './work-queue';
import { WorkerClient } from './worker-client';
import { filesOf } from '../scan/batch';

/** Long enough to read at full speed, and short enough that results arrive steadily. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A tensor costs about as much as this many bytes, however small it is. */
const TENSOR_BYTES = 32 * 1024;
/** Each has two requests under way, which leaves some of a browser's six connections to the views. */
const REMOTE_STREAMS = 2;

/** Runs a task in one particular thread. */
export type Thread = <Name extends TaskName>(
  name: Name,
  recipes: Recipe[],
  options: TaskOptions<Name>,
) => Promise<TaskResult<Name>>;

export class Scheduler {
  readonly sources: Sources;
  readonly job: Job;
  /** A warning for each worker that failed. The first checkpoint's problems have them too. */
  readonly failures: Problem[] = [];
  readonly #isRemote: boolean;
  /** Defined only during `withWorkers`. */
  #workers: WorkerClient[] | undefined;

  constructor(checkpoints: OpenCheckpoint[], job: Job) {
    this.sources = new Sources(checkpoints);
    this.job = job;
    this.#isRemote = checkpoints.some(({ remoteBytes }) => remoteBytes > 0);
  }

  /** Workers are borrowed as `work` needs them, and given back when it ends. At other times tasks run in this thread. */
  async withWorkers<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#workers) return work();
    const workers: WorkerClient[] = (this.#workers = []);
    try {
      return await work();
    } finally {
      this.#workers = undefined;
      for (const worker of workers) worker.release();
    }
  }

  /** This thread and then the workers, no more than `wanted` in all. */
  threads(wanted: number): Thread[] {
    const { checkpoints } = this.sources;
    const workers = this.#workers;
    // One thread keeps up with a network. To find the tensors in records, a worker would have to walk them all again.
    if (!workers || wanted < 2 || this.#isRemote || checkpoints.some(({ contents }) => contents.records))
      return [this.#here];
    if (checkpoints.some(isTooLongToListAgain)) return [this.#here];
    for (const thread of checkpoints[0].origin.platform.threads.borrow(Math.max(0, wanted - 1 - workers.length)))
      workers.push(new WorkerClient(thread, checkpoints, this.job));
    return [this.#here, ...workers.slice(0, wanted - 1).map((worker) => this.#threadOf(worker))];
  }

  /** Gives each item to some thread. Items should be in file order, as each thread takes an unbroken run of them. */
  forEach<Item>(items: Item[], work: (item: Item, thread: Thread) => Promise<void>): Promise<void> {
    return this.withWorkers(async () => {
      const threads = this.threads(items.length);
      const { streamsEach } = this.sources.checkpoints[0].origin.platform.threads;
      const streams = this.#isRemote ? REMOTE_STREAMS : threads.length * streamsEach;
      const queue = new WorkQueue(items, streams);
      const errors: unknown[] = [];
      const drain = async (stream: number): Promise<void> => {
        for (let item = queue.take(stream); item && errors.length === 0; item = queue.take(stream))
          await work(item, threads[stream % threads.length]).catch((thrown: unknown) => errors.push(thrown));
      };
      // Every stream must have ended before the workers are given back.
      await Promise.all(indices(streams).map(drain));
      if (errors.length > 0) throw errors[0];
    });
  }

  readonly #here: Thread = async (name, recipes, options) => {
    const tensors = recipes.map((recipe) => this.sources.build(recipe));
    const context = { job: this.job, sources: this.sources.checkpoints.map(filesOf) };
    return (await runTask(name, tensors, options, context)) as TaskResult<typeof name>;
  };

  /** A task that fails in a worker is run again here. If it succeeds here, the worker was at fault. */
  #threadOf(worker: WorkerClient): Thread {
    return async (name, recipes, options) => {
      let failure: unknown;
      try {
        const portable = recipes.map((recipe) => this.sources.withPlaces(recipe));
        const done = worker.hasFailed ? undefined : await worker.run(name, portable, options);
        if (done) return done.result as never;
      } catch (thrown) {
        await this.job.step();
        failure = thrown;
      }
      const result = await this.#here(name, recipes, options);
      if (failure && !worker.hasFailed) {
        worker.hasFailed = true;
        const cause = failure instanceof Error ? failure.message : 'no reason was given';
        const problem = warning(
          'internal',
          `A worker thread failed, so another thread did its work. The cause: ${cause}`,
        );
        this.failures.push(problem);
        this.sources.checkpoints[0].scans.addProblem(problem);
      }
      return result as never;
    };
  }
}

/** Groups neighbours, so that each task is worth a message to another thread. A large item ends its batch. */
export function batchesOf<Item>(items: Item[], bytesOf: (item: Item) => number): Item[][] {
  const batches: Item[][] = [];
  let cost = Infinity;
  for (const item of items) {
    if (cost >= BATCH_BYTES) {
      batches.push([]);
      cost = 0;
    }
    batches[batches.length - 1].push(item);
    cost += Math.max(bytesOf(item), TENSOR_BYTES);
  }
  return batches;
}

/** A worker opens a checkpoint for itself unless its tensors are plain arrays, and each copy of a long list takes hundreds of MB. */
function isTooLongToListAgain({ contents: { tensors } }: OpenCheckpoint): boolean {
  return tensors.length > 200_000 && !plainArraysOf(tensors[0]);
}
