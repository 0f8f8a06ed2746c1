import { proxy, wrap, type Remote } from 'comlink';
import { crashOf } from '../platform/browser/crash';
import type { Progress } from '../core/io/job';
import { valueOf, type CallResult } from '../core/io/call-result';
import type { ProblemError } from '../core/model/problem';
import type { Arguments, Dispatcher, Method, Result } from '../session/dispatcher';

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** A call that is under way. Its result rejects with a ProblemError, or with an AbortError once cancelled. */
export interface Task<Value> {
  result: Promise<Value>;
  setPaused(paused: boolean): void;
  cancel(): void;
}

interface Pending {
  settle: (outcome: CallResult<unknown>) => void;
  onProgress?: (progress: Progress) => void;
}

/** An engine in a worker of its own. Each drop gets a new one, so closing it leaves nothing stale behind. */
export class SessionClient {
  readonly #worker = new Worker(new URL('../../workers/session.worker.ts', import.meta.url), { type: 'module' });
  readonly #remote: Remote<Dispatcher> = wrap(this.#worker);
  readonly #pending = new Map<number, Pending>();
  #nextId = 0;
  #closed = false;

  /** `onCrash` hears of a worker that died. Its calls, then and later, end as cancelled. */
  constructor(onCrash: (reason: ProblemError) => void) {
    void this.#remote.listen(proxy((id, progress) => this.#pending.get(id)?.onProgress?.(progress)));
    crashOf(this.#worker).catch((reason: ProblemError) => {
      this.close();
      onCrash(reason);
    });
  }

  start<Name extends Method>(
    method: Name,
    args: Arguments<Name>,
    { signal, onProgress }: CallOptions = {},
  ): Task<Result<Name>> {
    const id = this.#nextId++;
    const cancel = (): void => {
      void this.#remote.control(id, 'cancelled');
    };
    const outcome = new Promise<CallResult<unknown>>((settle, reject) => {
      if (this.#closed) return settle({ cancelled: true });
      this.#pending.set(id, { settle, onProgress });
      this.#remote.call(id, method, args).then(settle, reject);
    });
    signal?.addEventListener('abort', cancel);
    return {
      result: outcome.finally(() => this.#pending.delete(id)).then((settled) => valueOf(settled) as Result<Name>),
      setPaused: (paused) => void this.#remote.control(id, paused ? 'paused' : 'running'),
      cancel,
    };
  }

  call<Name extends Method>(method: Name, args: Arguments<Name>, options?: CallOptions): Promise<Result<Name>> {
    return this.start(method, args, options).result;
  }

  close(): void {
    this.#closed = true;
    this.#worker.terminate();
    for (const { settle } of this.#pending.values()) settle({ cancelled: true });
  }
}
