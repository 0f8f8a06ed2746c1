import { expose, wrap, type Endpoint } from 'comlink';
import type { JobState, Progress } from '../../core/io/job';
import type { CallResult } from './call-result';

/** Calls as they cross between threads or machines. They are numbered, since an AbortSignal cannot be sent. */
export interface Calls {
  call(id: number, method: string, args: unknown[]): Promise<CallResult<unknown>>;
  control(id: number, state: JobState): void;
  listen(onProgress: (id: number, progress: Progress) => void): void;
}

/** The way to a service that runs elsewhere. */
export interface Transport extends Calls {
  /** Rejects with a ProblemError if the far end is lost. */
  lost: Promise<never>;
  close(): void;
}

/** Progress comes as a plain message beside Comlink's own. A proxy would be a second port, which keeps Node running. */
type ProgressMessage = { progressOf?: [id: number, progress: Progress] };

export function exposeCalls(calls: Calls, endpoint = globalThis as Endpoint): void {
  calls.listen((...progressOf) => endpoint.postMessage({ progressOf } satisfies ProgressMessage));
  expose(calls, endpoint);
}

/** The other end of `exposeCalls`. */
export function comlinkCalls(endpoint: Endpoint): Calls {
  const remote = wrap<Calls>(endpoint);
  let listener: Parameters<Calls['listen']>[0] | undefined;
  endpoint.addEventListener('message', (event) => {
    const { progressOf } = (event as MessageEvent<ProgressMessage>).data;
    if (progressOf) listener?.(...progressOf);
  });
  return {
    call: (id, method, args) => remote.call(id, method, args),
    control: (id, state) => void remote.control(id, state),
    listen: (onProgress) => (listener = onProgress),
  };
}
