import type { Tensor } from '../../core/model/tensor';
import { plainArraysOf } from '../../core/tensor/plain-slice';
import { buildTensor, chained, recipesIn, type Recipe, type StoredRecipe } from '../../models/recipes/recipe';
import { DerivedEntry } from '../open/derived-entry';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';

/** The `source` of a tensor that no checkpoint lists. */
const UNLISTED = -1;

/** The checkpoints that some work reads. It turns their entries into recipes, and recipes into tensors. */
export class Sources {
  readonly checkpoints: OpenCheckpoint[];
  readonly #unlisted: Tensor[] = [];
  readonly #quantized = new WeakMap<Recipe, Entry>();

  constructor(checkpoints: OpenCheckpoint[]) {
    this.checkpoints = checkpoints;
  }

  recipeOf(entry: Entry): Recipe {
    if (entry instanceof DerivedEntry) return chained(this.recipeOf(entry.stored), entry.operations);
    if (entry.recipe) {
      const { dequantization, parts } = entry.recipe;
      const recipe: Recipe = { kind: 'dequantize', ...dequantization, inputs: parts.map((one) => this.recipeOf(one)) };
      this.#quantized.set(recipe, entry);
      return recipe;
    }
    const source = this.checkpoints.findIndex(({ all }) => all[entry.id] === entry);
    if (source < 0) throw new RangeError(`"${entry.tensor.name}" is in none of the sources`);
    return { kind: 'stored', source, id: entry.id };
  }

  /** For a record that is read as a tensor. No worker can build it. */
  recipeOfUnlisted(tensor: Tensor): Recipe {
    return { kind: 'stored', source: UNLISTED, id: this.#unlisted.push(tensor) - 1 };
  }

  /** For a worker: the same recipe, with the places of the stored tensors that are plain arrays. */
  withPlaces(recipe: Recipe): Recipe {
    if (recipe.kind !== 'stored') return { ...recipe, inputs: recipe.inputs.map((input) => this.withPlaces(input)) };
    return { ...recipe, plain: plainOf(this.build(recipe), this.checkpoints[recipe.source]) };
  }

  build(recipe: Recipe): Tensor {
    return buildTensor(recipe, (one) =>
      one.kind === 'stored' && one.source === UNLISTED ? this.#unlisted[one.id] : this.#entryOf(one)?.tensor,
    );
  }

  /** The entries of one checkpoint that these recipes read. */
  entriesIn(recipes: Recipe[], { all }: OpenCheckpoint): Entry[] {
    const entries = new Set(recipes.flatMap(recipesIn).flatMap((recipe) => this.#entryOf(recipe) ?? []));
    return [...entries].filter((entry) => all[entry.id] === entry);
  }

  #entryOf(recipe: Recipe): Entry | undefined {
    if (recipe.kind !== 'stored') return this.#quantized.get(recipe);
    return recipe.source === UNLISTED ? undefined : this.checkpoints[recipe.source].all[recipe.id];
  }
}

function plainOf(tensor: Tensor, { origin }: OpenCheckpoint): StoredRecipe['plain'] {
  const { name, alias, role, dtype, shape, slices, quantizer, chunkShape } = tensor;
  const arrays = quantizer || chunkShape ? undefined : plainArraysOf(tensor);
  // A member of an archive is no file that a worker could open.
  if (!arrays?.every(({ source }) => origin.fileSet.given(source.path) === source)) return undefined;
  const places = arrays.map(({ source, offset }, at) => {
    const { start, size } = slices[at];
    return { start, size, file: source.path, offset };
  });
  return { name, alias, role, dtype, shape, places };
}
