// A model's weights for a pass. Each is read when it is used, and none is kept.
import { indices, sumOf } from '../../core/collections';
import { fillFrom } from '../../core/io/byte-source';
import { nextTurn } from '../../core/io/turn';
import { volume, type Shape } from '../../core/model/box';
import { bytesOfView } from '../../core/tensor/elements';
import { streamRange } from '../../core/tensor/read-tensor';
import { add, rowOf, zeros, type Activations } from '../../models/forward/activations';
import type { Product, Weights } from '../../models/forward/model';
import { withType } from '../../models/recipes/cast';
import type { Recipe } from '../../models/recipes/recipe';
import type { Scheduler } from '../scheduler/scheduler';

/** Reading and widening a weight takes about as long as multiplying it with this many tokens. */
const READING_COST = 8;
/** Fewer multiplications than this, about a millisecond's, are not worth a message to another thread. */
const THREAD_COST = 2 ** 24;

/** By GGUF's names. Experts that are stored apart are a list. */
export type Recipes = Map<string, Recipe | Recipe[]>;

/** Some rows of one product. */
interface Part {
  recipe: Recipe;
  start: number;
  end: number;
  input: Activations;
  out: Activations;
  /** The weight's row that gives the first column of `out`. */
  first: number;
}

export class RecipeWeights implements Weights {
  readonly #recipes: Recipes;
  readonly #scheduler: Scheduler;

  constructor(recipes: Recipes, scheduler: Scheduler) {
    this.#recipes = recipes;
    this.#scheduler = scheduler;
  }

  has(name: string): boolean {
    return this.#recipes.has(name);
  }

  shapeOf(name: string): Shape {
    return this.#scheduler.sources.build(this.#recipeOf(name)).shape;
  }

  values(name: string, expert?: number): Promise<Float32Array> {
    return this.#read(this.#recipeOf(name, expert));
  }

  async rows(name: string, wanted: number[]): Promise<Activations> {
    const out = zeros(wanted.length, this.shapeOf(name)[1]);
    for (const row of [...new Set(wanted)].sort((a, b) => a - b)) {
      const values = await this.#read(this.#recipeOf(name), row);
      for (const at of indices(wanted.length)) if (wanted[at] === row) rowOf(out, at).set(values);
      await this.#scheduler.job.step();
    }
    return out;
  }

  async multiply(products: Product[]): Promise<Activations[]> {
    const wholes = products.map(({ name, expert, rows, input }): Part => {
      const recipe = this.#recipeOf(`${name}.weight`, expert);
      const [start, end] = rows ?? [0, this.#scheduler.sources.build(recipe).shape[0]];
      return { recipe, start, end, input, out: zeros(input.tokens, end - start), first: start };
    });
    const threads = this.#scheduler.threads(Math.ceil(costOf(wholes) / THREAD_COST));
    const running = splitAmongThreads(wholes, threads.length).map(async (parts, index) => {
      // This thread's own share would hold back the messages that start the others.
      if (index === 0 && threads.length > 1) await nextTurn();
      const results = await threads[index](
        'multiply',
        parts.map(({ recipe }) => recipe),
        parts.map(({ start, end, input }) => ({ start, end, inputs: input.values })),
      );
      for (const [at, { start, end, out, first }] of parts.entries())
        for (let token = 0, width = end - start; token < out.tokens; token++)
          rowOf(out, token).set(results[at].subarray(token * width, (token + 1) * width), start - first);
    });
    // Every thread must have ended before a failure gives the workers back.
    await Promise.allSettled(running);
    await Promise.all(running);
    for (const [at, { name, expert }] of products.entries()) {
      const { start, end, out } = wholes[at];
      if (this.has(`${name}.bias`)) add(out, (await this.values(`${name}.bias`, expert)).subarray(start, end));
    }
    return wholes.map(({ out }) => out);
  }

  #recipeOf(name: string, expert?: number): Recipe {
    const found = this.#recipes.get(name);
    if (!found) throw new RangeError(`The model has no ${name}`);
    if (Array.isArray(found)) return found[expert ?? 0];
    return expert === undefined ? found : { kind: 'index', index: expert, inputs: [found] };
  }

  /** One row, or all. */
  async #read(recipe: Recipe, row?: number): Promise<Float32Array> {
    const tensor = withType(this.#scheduler.sources.build(recipe), 'float32');
    const count = volume(row === undefined ? tensor.shape : tensor.shape.slice(1));
    const [start, values] = [(row ?? 0) * count, new Float32Array(count)];
    await fillFrom(streamRange(tensor, start, start + count), bytesOfView(values));
    return values;
  }
}

function rowCost({ input }: Part): number {
  return input.width * (input.tokens + READING_COST);
}

function costOf(parts: Part[]): number {
  return sumOf(parts, (part) => (part.end - part.start) * rowCost(part));
}

/** Cuts the rows of all the products into runs of equal cost. */
function splitAmongThreads(wholes: Part[], count: number): Part[][] {
  const each = costOf(wholes) / count;
  const all = indices(count).map((): Part[] => []);
  let before = 0;
  for (const whole of wholes) {
    const rowAt = (share: number): number =>
      Math.max(whole.start, Math.min(whole.end, whole.start + Math.round((share * each - before) / rowCost(whole))));
    for (const [share, parts] of all.entries())
      if (rowAt(share + 1) > rowAt(share)) parts.push({ ...whole, start: rowAt(share), end: rowAt(share + 1) });
    before += costOf([whole]);
  }
  return all;
}
