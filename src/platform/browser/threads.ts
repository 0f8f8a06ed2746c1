import { indices } from '../../core/collections';
import type { Threads } from '../platform';
import type { Transport } from '../rpc/transport';
import { workerTransport } from './worker';

/** Each has a heap and buffers of its own, and beyond this many no disk keeps up. */
const MAX_THREADS = 16;
const TASK_WORKER = 'tasks';

export function isTaskWorker(): boolean {
  return self.name === TASK_WORKER;
}

let borrowed = 0;

function borrowOne(): Transport {
  const transport = workerTransport(new Worker(location.href, { type: 'module', name: TASK_WORKER }));
  borrowed++;
  const close = (): void => {
    borrowed--;
    transport.close();
  };
  return { ...transport, close };
}

/** More workers of this worker's own script. Each is ended when it is given back, which frees its memory. */
export const workerThreads: Threads = {
  // A thread with two streams has one to work on while the browser fills the other.
  streamsEach: 2,
  borrow: (max) =>
    indices(Math.min(max, Math.min(navigator.hardwareConcurrency, MAX_THREADS) - 1 - borrowed)).map(borrowOne),
};
