import { nextTurn, TURN_MS } from './turn';

export interface Progress {
  done: number;
  total: number;
}

export interface JobOptions {
  signal?: AbortSignal;
  /** `total` can grow as the work goes on. */
  onProgress?: (progress: Progress) => void;
}

export type JobState = 'running' | 'paused' | 'cancelled';

const REPORT_MS = 40;

export function cancellation(): DOMException {
  return new DOMException('The job was cancelled', 'AbortError');
}

/** A long piece of work: it reports progress, and can be paused and cancelled between steps. */
export class Job {
  readonly progress: Progress = { done: 0, total: 0 };
  readonly #onProgress: (progress: Progress) => void;
  #cancelled = false;
  #pause: { over: Promise<void>; end: () => void } | undefined;
  #turnStart = performance.now();
  #reportedAt = this.#turnStart;
  readonly #followers = new Set<(state: JobState) => void>();

  constructor(onProgress: (progress: Progress) => void = () => {}) {
    this.#onProgress = onProgress;
  }

  /** Runs work as a job that the signal cancels. It then throws the signal's reason. */
  static async run<Result>({ signal, onProgress }: JobOptions, work: (job: Job) => Promise<Result>): Promise<Result> {
    signal?.throwIfAborted();
    const job = new Job(onProgress);
    const cancel = (): void => job.control('cancelled');
    signal?.addEventListener('abort', cancel);
    try {
      const result = await work(job);
      onProgress?.({ done: job.progress.total, total: job.progress.total });
      return result;
    } catch (thrown) {
      signal?.throwIfAborted();
      throw thrown;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  get running(): boolean {
    return !this.#cancelled && !this.#pause;
  }

  expect(amount: number): void {
    this.progress.total += amount;
  }

  /** Counts work done. It waits while paused, and throws an AbortError once cancelled. */
  async step(amount = 0): Promise<void> {
    this.progress.done += amount;
    const now = performance.now();
    if (now - this.#reportedAt > REPORT_MS) {
      this.#reportedAt = now;
      this.#onProgress({ ...this.progress });
    }
    if (now - this.#turnStart > TURN_MS) {
      await nextTurn();
      this.#turnStart = performance.now();
    }
    if (this.#pause) await this.#pause.over;
    if (this.#cancelled) throw cancellation();
  }

  control(state: JobState): void {
    if (this.#cancelled) return;
    this.#cancelled = state === 'cancelled';
    this.#pause?.end();
    this.#pause = undefined;
    if (state === 'paused') {
      let end = (): void => {};
      this.#pause = { over: new Promise<void>((resolve) => (end = resolve)), end };
    }
    for (const follower of this.#followers) follower(state);
  }

  /** Lets work that does not call `step`, as in another thread, follow this job until it is done. */
  async followedBy<Result>(follower: (state: JobState) => void, work: Promise<Result>): Promise<Result> {
    if (!this.running) follower(this.#cancelled ? 'cancelled' : 'paused');
    this.#followers.add(follower);
    return work.finally(() => this.#followers.delete(follower));
  }

  /** Stops waiting for work that cannot be cancelled itself, as soon as this job is. */
  abandoning<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.followedBy((state) => state === 'cancelled' && reject(cancellation()), work).then(resolve, reject);
    });
  }
}
