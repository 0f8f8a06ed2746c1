import { indices } from '../../core/collections';
import type { Threads } from '../platform';
import { workerTransport } from './worker';

/** Each has a heap and buffers of its own, and beyond this many no disk keeps up. */
const MAX_THREADS = 16;
const TASK_WORKER = 'tasks';

export function isTaskWorker(): boolean {
  return self.name === TASK_WORKER;
}

/** More workers of this worker's own script. They are ended after each scan, which gives their memory back. */
export const workerThreads: Threads = {
  // A thread with two streams has one to work on while the browser fills the other.
  streamsEach: 2,
  borrow: (max) =>
    indices(Math.min(max, navigator.hardwareConcurrency - 1, MAX_THREADS - 1)).map(() =>
      workerTransport(new Worker(location.href, { type: 'module', name: TASK_WORKER })),
    ),
};
