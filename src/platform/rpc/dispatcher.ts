import { Job, type JobState, type Progress } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { resultOf, type CallResult } from './call-result';
import type { Service } from './service';
import type { Calls } from './transport';

/** Runs a service's methods as numbered jobs. */
export class Dispatcher<Methods extends Service<Methods>> implements Calls {
  #service: object;
  readonly #loadMore: (() => Promise<object>) | undefined;
  readonly #jobs = new Map<number, Job>();
  #onProgress: (id: number, progress: Progress) => void = () => {};

  /** `loadMore` loads the remaining methods, the first time that one of them is called. */
  constructor(service: Methods, loadMore?: () => Promise<object>) {
    this.#service = service;
    this.#loadMore = loadMore;
  }

  listen(onProgress: (id: number, progress: Progress) => void): void {
    this.#onProgress = onProgress;
  }

  async call(id: number, method: string, args: unknown[]): Promise<CallResult<unknown>> {
    const job = new Job((progress) => this.#onProgress(id, progress));
    this.#jobs.set(id, job);
    const result = await resultOf(async () => {
      if (this.#loadMore && !(method in this.#service))
        this.#service = { ...(await this.#loadMore()), ...this.#service };
      // The name may come from a socket.
      if (!(method in this.#service) || method in Object.prototype)
        fail('unsupported', `There is no method "${method}".`);
      return (this.#service as Methods)[method as keyof Methods](job, ...(args as never[]));
    });
    this.#jobs.delete(id);
    return result;
  }

  control(id: number, state: JobState): void {
    this.#jobs.get(id)?.control(state);
  }
}
