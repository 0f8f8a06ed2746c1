// Lines a training layout up with its Hugging Face twin, for a comparison.
import { ModelFolder } from '../../models/folder';
import { layoutConfig } from '../../models/layouts/config';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFolder } from './hugging-face-model';
import { isVerl, layoutOf, layoutWeights, storedTiedHead } from './weights';

/** `own` under Transformers' names, or undefined if `other` has its layout too or it has none. Only its shapes need be known. */
export async function asTwinOf(own: OpenCheckpoint, other: OpenCheckpoint): Promise<OpenCheckpoint | undefined> {
  const layout = await layoutOf(own);
  if (!layout && (!isVerl(own) || isVerl(other))) return undefined;
  const names = new Set(other.weights.map(({ tensor }) => tensor.name));
  if (layout && own.weights.some(({ tensor }) => names.has(tensor.name) && tensor.name.endsWith('embeddings.weight')))
    return undefined;
  const given = own.folder.config ?? other.folder.config;
  const config = layout ? layoutConfig(layout, given).config : given;
  if (config?.num_attention_heads === undefined) return undefined;
  const { weights, unplaced } = layout ? layoutWeights(own, layout, config) : { weights: own.weights, unplaced: [] };
  const tied = await storedTiedHead(own, weights, config);
  const compared = weights.filter((entry) => entry !== tied?.head || !tied.isCopy || names.has(entry.tensor.name));
  return withFolder(own, ModelFolder.of(new Map(), config), [...compared, ...unplaced]);
}
