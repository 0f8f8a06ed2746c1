import { indices } from '../../core/collections';
import type { Threads } from '../platform';
import { workerTransport } from './worker';

/** Past four threads the disk and the browser's file process are the limit. */
const MAX_THREADS = 4;

/** They are ended after each scan, which gives their memory back. */
export const helperWorkers: Threads = {
  // A thread with two streams has one to work on while the browser fills the other.
  streamsEach: 2,
  borrow: (max) =>
    indices(Math.min(max, navigator.hardwareConcurrency - 1, MAX_THREADS - 1)).map(() =>
      workerTransport(new Worker(new URL('../../../workers/helper.worker.ts', import.meta.url), { type: 'module' })),
    ),
};
