import { error, ProblemError } from '../../core/model/problem';
import { comlinkCalls, type Transport } from '../rpc/transport';

export function workerTransport(worker: Worker): Transport {
  return { ...comlinkCalls(worker), lost: crashOf(worker), close: () => worker.terminate() };
}

/** Rejects if a worker fails to load or dies. Comlink would leave its calls waiting for ever. */
function crashOf(worker: Worker): Promise<never> {
  const crashed = new Promise<never>((_, reject) => {
    worker.addEventListener('error', (event) => {
      // Otherwise a task worker's error would go on to take the session's worker with it.
      event.preventDefault();
      const cause = event.message ? ` (${event.message})` : '';
      reject(new ProblemError(error('internal', `A background worker stopped${cause}.`)));
    });
  });
  crashed.catch(() => {});
  return crashed;
}
