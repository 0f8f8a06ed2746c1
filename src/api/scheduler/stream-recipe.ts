// Gives a writer a recipe's values in order, while several threads compute the ranges that come next.
import { indices } from '../../core/collections';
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
/** More than this many would only wait for the one thread that writes. Quantizing gives it less to write. */
const MAX_THREADS = 8;
const MAX_QUANTIZING_THREADS = 16;

/** Some of a recipe's elements, which any thread can compute. */
interface Range {
  recipe: Recipe;
  start: number;
  end: number;
  unit: number;
}

interface BegunRange {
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

export function streamRecipe(scheduler: Scheduler, recipe: Recipe): AsyncGenerator<Elements> {
  return streamRecipes(scheduler, [recipe]);
}

/** One after another. The threads go on to the next recipe while the last of this one is written. */
export async function* streamRecipes(scheduler: Scheduler, recipes: Recipe[]): AsyncGenerator<Elements> {
  const { sources, job } = scheduler;
  const run: Range[][] = [];
  for (const recipe of recipes.flatMap(layersOf)) {
    const ranges = await rangesOf(recipe, sources);
    if (ranges) run.push(ranges);
    else {
      yield* streamRanges(scheduler, run.splice(0).flat());
      yield* streamRowMajor(sources.build(recipe), undefined, job);
    }
  }
  yield* streamRanges(scheduler, run.flat());
}

/** A stack on the first axis is its inputs in turn. */
function layersOf(recipe: Recipe): Recipe[] {
  return recipe.kind === 'stack' && recipe.axis === 0 ? recipe.inputs : [recipe];
}

/** Undefined for one that the writing thread must stream by itself. */
async function rangesOf(recipe: Recipe, sources: Sources): Promise<Range[] | undefined> {
  const tensor = sources.build(recipe);
  const [count, unit] = [volume(tensor.shape), bytesOf(tensor.dtype)];
  const isWorthIt = recipe.kind === 'quantize' || count > RANGE_VALUES;
  if (!isWorthIt || unit === 0 || unit > 8 || !(await isComputedByRange(recipe, sources))) return undefined;
  const step = recipe.kind === 'quantize' ? (RANGE_VALUES / recipe.block.values) * recipe.block.bytes : RANGE_VALUES;
  return indices(Math.ceil(count / step)).map((at) => ({
    recipe,
    start: at * step,
    end: Math.min(count, (at + 1) * step),
    unit,
  }));
}

async function* streamRanges(scheduler: Scheduler, ranges: Range[]): AsyncGenerator<Elements> {
  const { sources, job } = scheduler;
  const most = ranges.some(({ recipe }) => recipe.kind === 'quantize') ? MAX_QUANTIZING_THREADS : MAX_THREADS;
  const isLarge = ranges.some(({ start }) => start > 0) || ranges.length > most;
  const [here, ...workers] = scheduler.threads(isLarge ? Math.min(most, ranges.length) : 1);
  if (workers.length === 0) {
    for (const { recipe, start } of ranges)
      if (start === 0) yield* streamRowMajor(sources.build(recipe), undefined, job);
    return;
  }

  const queue: BegunRange[] = [];
  let next = 0;
  const hasRoom = (): boolean => next < ranges.length && queue.length < RANGES_EACH * (workers.length + 1);
  const pendingIn = (thread: Thread): number => queue.filter((one) => one.thread === thread && !one.isDone).length;
  const begin = (thread: Thread): Promise<unknown> => {
    const { recipe, start, end, unit } = ranges[next++];
    const shared = sharedBytes((end - start) * unit);
    const range: BegunRange = {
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
    while (next < ranges.length || queue.length > 0) {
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
    if (tensor.slices.length === 0) return false;
    // Quantizing can take its rows from several slices.
    if (tensor.slices.length > 1 && (recipe.kind !== 'quantize' || tensor.shape.length > 2)) return false;
    for (const slice of tensor.slices) {
      if (!(await isStoredRowMajor({ ...tensor, slices: [slice] }))) return false;
      if (part.kind !== 'stored' || tensor.blocks) continue;
      // Compressed values and varints can be read only from their start.
      const { length, interleaved } = await slice.open();
      if (interleaved || length !== volume(slice.size) * bytesOf(tensor.dtype)) return false;
    }
  }
  return true;
}
