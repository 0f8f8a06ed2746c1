import { Job, type JobState, type Progress } from '../core/io/job';
import { resultOf, type CallResult } from '../core/io/call-result';
import type { BrowserTarget } from '../platform/browser/save-target';
import type { Engine } from './session';

/** A file from the user, under its path within what was dropped. */
export interface DroppedFile {
  path: string;
  file: File | RemoteFile;
}

export interface RemoteFile {
  url: string;
  /** Where its redirects led. */
  direct?: string;
  size: number;
  /** Its ETag, or else its Last-Modified. */
  version?: string;
}

type Api = Engine<DroppedFile, BrowserTarget>;
export type Method = keyof Api;
export type Arguments<Name extends Method> = Parameters<Api[Name]> extends [Job, ...infer Rest] ? Rest : [];
export type Result<Name extends Method> = Awaited<ReturnType<Api[Name]>>;

/** Runs the engine's methods as numbered jobs, since an AbortSignal cannot be sent to a worker. */
export class Dispatcher {
  readonly #engine: Api;
  readonly #jobs = new Map<number, Job>();
  #onProgress: (id: number, progress: Progress) => void = () => {};

  constructor(engine: Api) {
    this.#engine = engine;
  }

  listen(onProgress: (id: number, progress: Progress) => void): void {
    this.#onProgress = onProgress;
  }

  async call(id: number, method: Method, args: unknown[]): Promise<CallResult<unknown>> {
    const job = new Job((progress) => this.#onProgress(id, progress));
    this.#jobs.set(id, job);
    const run = this.#engine[method] as (job: Job, ...rest: unknown[]) => unknown;
    const outcome = await resultOf(() => run.call(this.#engine, job, ...args));
    this.#jobs.delete(id);
    return outcome;
  }

  control(id: number, state: JobState): void {
    this.#jobs.get(id)?.control(state);
  }
}
