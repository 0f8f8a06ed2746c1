import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter';
import { error, ProblemError } from '../../core/model/problem';
import type { Threads } from '../platform';
import { comlinkCalls, type Transport } from '../rpc/transport';

/** Each thread has a heap of its own, and beyond this many no disk keeps up. */
const MAX_THREADS = 32;
/** A scan keeps little, so a small young generation saves memory at no cost in time. */
const LIMITS = { maxYoungGenerationSizeMb: 8 };

/** The build puts the worker's script beside this one. */
const SCRIPT = new URL(/* @vite-ignore */ './worker.js', import.meta.url);

interface Thread extends Omit<Transport, 'close'> {
  worker: Worker;
}

/** Worker threads that outlive a scan, so the next one finds its code compiled. Idle ones let the process end. */
class ThreadPool implements Threads {
  readonly streamsEach = 1;
  readonly #size = Math.min(availableParallelism(), MAX_THREADS) - 1;
  readonly #idle = new Set<Thread>();
  readonly #alive = new Set<Thread>();

  borrow(max: number): Transport[] {
    while (this.#idle.size < max && this.#alive.size < this.#size) this.#start();
    return [...this.#idle].slice(0, max).map((thread) => {
      this.#idle.delete(thread);
      thread.worker.ref();
      const close = (): void => {
        thread.worker.unref();
        if (this.#alive.has(thread)) this.#idle.add(thread);
      };
      return { ...thread, close };
    });
  }

  #start(): void {
    // The flags of the program that uses the library may be ones that a thread refuses.
    const worker = new Worker(SCRIPT, { resourceLimits: LIMITS, execArgv: [] });
    const lost = new Promise<never>((_, reject) => {
      worker.on('error', ({ message }: Error) => {
        this.#alive.delete(thread);
        this.#idle.delete(thread);
        reject(new ProblemError(error('internal', `A worker thread stopped (${message}).`)));
      });
    });
    lost.catch(() => {});
    const thread = { ...comlinkCalls(nodeEndpoint(worker)), lost, worker };
    this.#alive.add(thread);
    this.#idle.add(thread);
  }
}

export const workerThreads: Threads = new ThreadPool();
