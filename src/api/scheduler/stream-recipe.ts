// Gives a writer a recipe's values in order, while several threads compute the ranges that come next.
import { volume } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import type { Elements } from '../../core/tensor/elements';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
import { recipesIn, type Recipe } from '../../models/recipes/recipe';
import type { Scheduler, Thread } from './scheduler';
import type { Sources } from './sources';

const RANGE_VALUES = 2 ** 20;
/** So that a worker has its next range at hand when it ends one. */
const RANGES_EACH = 3;
/** More than this many would only wait for the one thread that writes. */
const MAX_THREADS = 8;

interface Range {
  thread: Thread;
  shared?: Uint8Array;
  bytes: Promise<Uint8Array | undefined>;
  isDone: boolean;
}

/** Shared memory is freed only once every thread has collected its garbage, so it is used again. */
const freeBuffers: SharedArrayBuffer[] = [];

function sharedBytes(length: number): Uint8Array | undefined {
  if (typeof SharedArrayBuffer === 'undefined') return undefined;
  // Room for the widest type that is computed. Pages that are never touched take no memory.
  return new Uint8Array(freeBuffers.pop() ?? new SharedArrayBuffer(8 * RANGE_VALUES), 0, length);
}

export async function* streamRecipe(scheduler: Scheduler, recipe: Recipe): AsyncGenerator<Elements> {
  const { sources, job } = scheduler;
  const tensor = sources.build(recipe);
  const [count, unit] = [volume(tensor.shape), bytesOf(tensor.dtype)];
  const isParallel = count > RANGE_VALUES && unit > 0 && unit <= 8 && (await isComputedByRange(recipe, sources));
  const [here, ...workers] = scheduler.threads(isParallel ? Math.min(MAX_THREADS, Math.ceil(count / RANGE_VALUES)) : 1);
  if (workers.length === 0) return yield* streamRowMajor(tensor, undefined, job);

  const queue: Range[] = [];
  let next = 0;
  const hasRoom = (): boolean => next < count && queue.length < RANGES_EACH * (workers.length + 1);
  const pendingIn = (thread: Thread): number => queue.filter((one) => one.thread === thread && !one.isDone).length;
  const begin = (thread: Thread): Promise<unknown> => {
    const [start, end] = [next, (next = Math.min(count, next + RANGE_VALUES))];
    const shared = sharedBytes((end - start) * unit);
    const range: Range = {
      thread,
      shared,
      bytes: thread('read', [recipe], { start, end, into: shared }),
      isDone: false,
    };
    queue.push(range);
    // A failure is thrown when the range's turn comes.
    return range.bytes.catch(() => {}).then(() => (range.isDone = true));
  };
  try {
    while (next < count || queue.length > 0) {
      for (const worker of workers) while (hasRoom() && pendingIn(worker) < RANGES_EACH) void begin(worker);
      if (!queue[0].isDone && hasRoom()) {
        await begin(here);
        await job.step();
        continue;
      }
      const { bytes, shared } = queue[0];
      yield (await bytes) ?? (shared as Uint8Array);
      queue.shift();
      if (shared) freeBuffers.push(shared.buffer as SharedArrayBuffer);
    }
  } finally {
    await Promise.allSettled(queue.map(({ bytes }) => bytes));
  }
}

/** Whether there is something to compute, and each range of it needs only a range of each large input. */
async function isComputedByRange(recipe: Recipe, sources: Sources): Promise<boolean> {
  if (recipe.kind === 'stored' && !sources.build(recipe).blocks) return false;
  for (const part of recipesIn(recipe)) {
    const tensor = sources.build(part);
    const count = volume(tensor.shape);
    if (count <= RANGE_VALUES) continue;
    if (!(await isStoredRowMajor(tensor))) return false;
    if (part.kind !== 'stored' || tensor.blocks) continue;
    // Compressed values and varints can be read only from their start.
    const { length, interleaved } = await tensor.slices[0].open();
    if (interleaved || length !== count * bytesOf(tensor.dtype)) return false;
  }
  return true;
}
