import type { ProblemError } from '../core/model/problem';
import { workerTransport } from '../platform/browser/worker';
import { RpcClient } from '../platform/rpc/rpc-client';
import type { Transport } from '../platform/rpc/transport';
import type { Session } from '../session/session';
import type { LauncherEvents } from './launcher-transport';

export type { Task } from '../platform/rpc/rpc-client';

/** A session in a worker of its own. Each drop gets a new one, so closing it leaves nothing stale behind. */
function workerSession(): Transport {
  return workerTransport(new Worker(new URL('../../workers/engine.worker.ts', import.meta.url), { type: 'module' }));
}

/** The page's way to a session, wherever that runs. */
export class SessionClient extends RpcClient<Session> {
  constructor(onLost: (reason: ProblemError) => void, transport = workerSession()) {
    super(transport, onLost);
  }
}

/** A session in the process of the launcher that served this page. Where that cannot be reached, a worker fetches its files. */
export function launcherSession(events: LauncherEvents & { onUnreachable(): void }): Transport {
  const coming = import('./launcher-transport')
    .then(({ launcherTransport }) => launcherTransport(events))
    .catch(() => {
      events.onUnreachable();
      return workerSession();
    });
  return {
    call: async (id, method, args) => (await coming).call(id, method, args),
    control: (id, state) => void coming.then((transport) => transport.control(id, state)),
    listen: (onProgress) => void coming.then((transport) => transport.listen(onProgress)),
    lost: coming.then(({ lost }) => lost),
    close: () => void coming.then((transport) => transport.close()),
  };
}
