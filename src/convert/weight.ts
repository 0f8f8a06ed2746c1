import type { Summary } from '../analysis/statistics/summary';
import type { Tensor } from '../core/model/tensor';
import type { FloatType } from '../models/recipes/cast';
import type { Recipe } from '../models/recipes/recipe';
import type { Notes } from './notes';

/** A named recipe, on its way to a writer. */
export interface Weight {
  name: string;
  recipe: Recipe;
  /** Why its values cannot all be written, as the end of a sentence that begins "Left out, because". */
  defect?: string;
  /** What the scan found. It tells whether a cast overflows. */
  summary?: Summary;
  nulEnded?: boolean;
  /** The type to write it in, unless a cast names another. */
  writeAs?: FloatType;
}

/** A merge, a repair or a change of layout. It reads no values, and says in `notes` what it does. */
export type Step = (weights: Weight[], notes: Notes) => Weight[] | Promise<Weight[]>;

/** Under a new name, a tensor loses what described the old one. */
export function named(tensor: Tensor, name: string): Tensor {
  return name === tensor.name
    ? tensor
    : { ...tensor, name, displayName: undefined, alias: undefined, tiedTo: undefined };
}
