// The models in an open checkpoint, as loading sees them. There is one, unless it is a pipeline.
import type { Listed, ListedModel } from '../../analysis/loading/model';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Tensor } from '../../core/model/tensor';
import type { ModelFolder } from '../../models/folder';
import type { Entry } from './entry';

export interface Component extends Pick<ListedModel, 'config' | 'architecture'> {
  /** What its tensors' names begin with in the checkpoint. */
  prefix: string;
}

export async function componentsOf({ tensors, metadata }: Checkpoint, folder: ModelFolder): Promise<Component[]> {
  const folders = folder.components.size > 0 ? [...folder.components] : [['', folder] as const];
  // An adapter, a projector or a bare vocabulary names its model's architecture too.
  const isGguf =
    metadata['general.architecture'] !== undefined &&
    (metadata['general.type'] ?? 'model') === 'model' &&
    tensors.some(({ name }) => name.startsWith('blk.'));
  const components: Component[] = [];
  for (const [key, { config }] of folders) {
    const prefix = key && `${key}/`;
    const names = tensors.flatMap(({ name }) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
    const describer = config || isGguf ? await import('../../models/architectures/describe') : undefined;
    components.push({ prefix, config, architecture: await describer?.describeArchitecture(config, metadata, names) });
  }
  return components;
}

export function listedOf(
  { tensor, recipe, partOf }: Pick<Entry, 'recipe' | 'partOf'> & { tensor: Tensor },
  name = tensor.name,
): Listed {
  const { shape, dtype, role, alias, tiedTo } = tensor;
  return { name, shape, dtype, role, alias, tiedTo, quantized: recipe ? 'weight' : partOf && 'part' };
}
