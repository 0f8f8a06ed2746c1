import type { JobOptions, JobState, Progress } from '../../core/io/job';
import type { ProblemError } from '../../core/model/problem';
import { valueOf, type CallResult } from './call-result';
import { methodsBy, type ArgumentsOf, type Remote, type ResultOf, type Service } from './service';
import type { Transport } from './transport';

/** A call that is under way. Its result rejects with a ProblemError, or with an AbortError once cancelled. */
export interface Task<Value> {
  result: Promise<Value>;
  setPaused(paused: boolean): void;
  cancel(): void;
}

interface Pending {
  settle: (result: CallResult<unknown>) => void;
  onProgress?: (progress: Progress) => void;
}

/** Unique in this thread, as a transport can pass from one client to the next. */
let nextId = 0;

/** Typed calls to a service, with progress, cancellation, and errors that keep their code. */
export class RpcClient<Methods extends Service<Methods>> {
  /** The service as a typed object. */
  readonly remote = this.with({});
  readonly #transport: Transport;
  readonly #pending = new Map<number, Pending>();
  #closed = false;

  /** `onLost` is called if the other end dies. Pending and later calls then end as cancelled. */
  constructor(transport: Transport, onLost?: (reason: ProblemError) => void) {
    this.#transport = transport;
    transport.listen((id, progress) => this.#pending.get(id)?.onProgress?.(progress));
    transport.lost.catch((reason: ProblemError) => {
      if (this.#closed) return;
      this.close();
      onLost?.(reason);
    });
  }

  /** As `remote`, for calls that report progress or can be cancelled. */
  with(options: JobOptions): Remote<Methods> {
    return methodsBy(
      (name) =>
        (...args: unknown[]) =>
          this.call(name as never, args as never, options),
    ) as Remote<Methods>;
  }

  start<Name extends keyof Methods & string>(
    method: Name,
    args: ArgumentsOf<Methods[Name]>,
    { signal, onProgress }: JobOptions = {},
  ): Task<ResultOf<Methods[Name]>> {
    const id = nextId++;
    const control = (state: JobState): void => this.#transport.control(id, state);
    const cancel = (): void => control('cancelled');
    const ended = new Promise<CallResult<unknown>>((settle, reject) => {
      if (this.#closed || signal?.aborted) return settle({ cancelled: true });
      this.#pending.set(id, { settle, onProgress });
      this.#transport.call(id, method, args).then(settle, reject);
    });
    signal?.addEventListener('abort', cancel);
    return {
      result: ended
        .finally(() => this.#pending.delete(id))
        .then((result) => valueOf(result) as ResultOf<Methods[Name]>),
      setPaused: (paused) => control(paused ? 'paused' : 'running'),
      cancel,
    };
  }

  call<Name extends keyof Methods & string>(
    method: Name,
    args: ArgumentsOf<Methods[Name]>,
    options?: JobOptions,
  ): Promise<ResultOf<Methods[Name]>> {
    return this.start(method, args, options).result;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#transport.close();
    for (const { settle } of this.#pending.values()) settle({ cancelled: true });
  }
}
