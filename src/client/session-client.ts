import type { ProblemError } from '../core/model/problem';
import { workerTransport } from '../platform/browser/worker';
import { RpcClient } from '../platform/rpc/rpc-client';
import type { Transport } from '../platform/rpc/transport';
import type { Session } from '../session/session';

export type { CallOptions, Task } from '../platform/rpc/rpc-client';

/** A session in a worker of its own. Each drop gets a new one, so closing it leaves nothing stale behind. */
function workerSession(): Transport {
  return workerTransport(new Worker(new URL('../../workers/session.worker.ts', import.meta.url), { type: 'module' }));
}

/** The page's way to a session, wherever that runs. */
export class SessionClient extends RpcClient<Session> {
  constructor(onLost: (reason: ProblemError) => void, transport = workerSession()) {
    super(transport, onLost);
  }
}
