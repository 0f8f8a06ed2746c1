import { expose, wrap, type Endpoint } from 'comlink';
import type { JobState, Progress } from '../../core/io/job';
import type { CallResult } from './call-result';
import { methodsBy } from './service';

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

/** What Comlink exposes: each of the service's methods under its own name, and a way to pause or cancel a call. */
interface Exposed extends Pick<Calls, 'control'> {
  service: Record<string, ExposedMethod>;
}

type ExposedMethod = (id: number, args: unknown[]) => Promise<CallResult<unknown>>;

/** Progress comes as a plain message beside Comlink's own. A proxy would be a second port, which keeps Node running. */
type ProgressMessage = { progressOf?: [id: number, progress: Progress] };

export function exposeCalls(calls: Calls, endpoint = globalThis as Endpoint): void {
  calls.listen((...progressOf) => endpoint.postMessage({ progressOf } satisfies ProgressMessage));
  const exposed: Exposed = {
    service: methodsBy(
      (name): ExposedMethod =>
        (id, args) =>
          calls.call(id, name, args),
    ),
    control: (id, state) => calls.control(id, state),
  };
  expose(exposed, endpoint);
}

/** The other end of `exposeCalls`. */
export function comlinkCalls(endpoint: Endpoint): Calls {
  const remote = wrap(endpoint) as unknown as Exposed;
  let listener: Parameters<Calls['listen']>[0] | undefined;
  endpoint.addEventListener('message', (event) => {
    const { progressOf } = (event as MessageEvent<ProgressMessage>).data;
    if (progressOf) listener?.(...progressOf);
  });
  return {
    call: (id, method, args) => remote.service[method](id, args),
    control: (id, state) => remote.control(id, state),
    listen: (onProgress) => (listener = onProgress),
  };
}
