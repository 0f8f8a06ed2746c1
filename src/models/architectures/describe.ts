import type { Metadata } from '../../core/model/metadata';
import type { Architecture, UnknownArchitecture } from './architecture';
import { describeGguf } from './gguf';
import { describeFamily, familyOf } from './hugging-face';

/** What a model should be, by its config or else by a GGUF's metadata. `names` are those that it stores. */
export async function describeArchitecture(
  config: Metadata | undefined,
  metadata: Metadata,
  names: readonly string[],
): Promise<Architecture | UnknownArchitecture> {
  if (!config) return describeGguf(metadata);
  const family = familyOf(config);
  if (family) return describeFamily(family, config, names, metadata.format === 'mlx' ? 'MLX' : 'Transformers');
  const type = config.model_type ?? config['_class_name'];
  const listed = config.model_type ? (await import('./table')).describeFromTable(config, names) : undefined;
  const why = typeof type === 'string' ? `the architecture ${type} is not known` : 'that names no model_type';
  return listed ?? { depth: 'none', reason: `The model was not checked against its config, as ${why}.` };
}

/** Tells whether Transformers stores a tensor of a given name for such a model, where each expert is by itself. */
export async function storedNamesOf(config: Metadata): Promise<(name: string) => boolean> {
  const described = await describeArchitecture(config, {}, []);
  if (described.depth === 'none') return () => false;
  if (described.depth === 'names') return (name) => described.mayHave?.(name) === true;
  const names = new Set(described.tensors().map(({ name }) => name));
  return (name) => names.has(described.storedName(name));
}
