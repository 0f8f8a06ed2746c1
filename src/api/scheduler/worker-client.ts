import type { Job, JobState, Progress } from '../../core/io/job';
import type { Recipe } from '../../models/recipes/recipe';
import { RpcClient } from '../../platform/rpc/rpc-client';
import type { Transport } from '../../platform/rpc/transport';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { TaskName } from './tasks';
import type { TaskWorker } from './worker';
import { describeSource } from './worker-source';

/** The scheduler's end of a `TaskWorker`. Its work counts towards the job, and is paused and cancelled with it. */
export class WorkerClient {
  /** It gets no more tasks. */
  hasFailed = false;
  readonly #client: RpcClient<TaskWorker>;
  readonly #job: Job;
  readonly #opened: Promise<void>;
  #lost: Error | undefined;

  constructor(thread: Transport, checkpoints: OpenCheckpoint[], job: Job) {
    this.#client = new RpcClient(thread, (reason) => (this.#lost = reason));
    this.#job = job;
    this.#opened = this.#client.call('open', [checkpoints.map(describeSource)]);
    // Each task awaits it too, and reports the failure.
    this.#opened.catch(() => {});
  }

  /** Gives undefined if the worker cannot build the recipes. */
  async run(name: TaskName, recipes: Recipe[], options: unknown): Promise<{ result: unknown } | undefined> {
    const job = this.#job;
    let counted: Progress = { done: 0, total: 0 };
    const onProgress = (progress: Progress): void => {
      job.expect(progress.total - counted.total);
      job.step(progress.done - counted.done).catch(() => {});
      counted = progress;
    };
    const task = this.#client.start('run', [name, recipes, options], { onProgress });
    const follow = (state: JobState): void =>
      state === 'cancelled' ? task.cancel() : task.setPaused(state === 'paused');
    try {
      const [done] = await Promise.all([job.followedBy(follow, task.result), this.#opened]);
      if (done) onProgress(done.progress);
      return done;
    } catch (thrown) {
      onProgress({ done: 0, total: 0 });
      throw this.#lost ?? thrown;
    }
  }

  release(): void {
    this.#client.close();
  }
}
