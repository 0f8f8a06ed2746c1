import { groupBy, sumOf } from '../core/collections';
import { volume } from '../core/model/box';
import type { ModelDescription } from '../core/model/description';
import { kindOf } from '../core/model/dtype';
import type { Metadata } from '../core/model/metadata';
import { typeName, type Tensor } from '../core/model/tensor';
import { copiesAmong, type Copy } from './copies';
import type { ModelFolder } from './folder';
import { layerCount } from './layers';
import { isLearnedRole, roleOf } from './roles';

/** The metadata in which a file names its architecture. */
const ARCHITECTURE_KEYS = ['general.architecture', 'modelspec.architecture'];

const TOWER = /(^|\.)((vision|audio|image)_(tower|model|encoder|backbone|embed\w*)|visual|vpm)\./;

/** For one of `weights`. `config` is the model's own, if it has one. Copies of the model are no further parameters. */
export function parameterTest(config: Metadata | undefined, weights: Tensor[]): (tensor: Tensor) => boolean {
  const isLearned = learnedTest(config);
  const copied = new Set(copiesAmong(weights, isLearned).flatMap(({ members }) => members.map(({ name }) => name)));
  return (tensor) => isLearned(tensor) && !copied.has(tensor.name);
}

export function copiesOfModel(weights: Tensor[]): Copy[] {
  // A copy that was taken without a clone shares its model's bytes.
  const isLearned = learnedTest(undefined);
  return copiesAmong(weights, (tensor) => isLearned({ ...tensor, tiedTo: undefined }));
}

function learnedTest(config: Metadata | undefined): (tensor: Tensor) => boolean {
  return (tensor) => {
    const isTiedHead = config?.tie_word_embeddings === true && tensor.name === 'lm_head.weight';
    if (tensor.tiedTo !== undefined || isTiedHead || !['float', 'complex'].includes(kindOf(tensor.dtype))) return false;
    return isLearnedRole(roleOf(tensor));
  };
}

/** A tower for images or sound can have more layers than the language model, and more values. */
function languageModelOf(tensors: Tensor[]): Tensor[] {
  const rest = tensors.filter(({ name }) => !TOWER.test(name));
  return rest.length < tensors.length && layerCount(rest) !== undefined ? rest : tensors;
}

/** Undefined for a checkpoint that has no parameters. `weights` are what the model computes with. */
export function describeModel(
  weights: Tensor[],
  folder: ModelFolder,
  metadata: Metadata,
): ModelDescription | undefined {
  const { config, components } = folder;
  const counted = weights.filter(parameterTest(config, weights));
  if (counted.length === 0) return undefined;
  const named = [
    Array.isArray(config?.architectures) && config.architectures[0],
    config?.['_class_name'],
    ...ARCHITECTURE_KEYS.map((key) => metadata[key]),
  ];
  const sizeOf = (tensors: Tensor[]): number => sumOf(tensors, ({ shape }) => volume(shape));
  const [[precision]] = [...groupBy(counted, typeName)]
    .map(([type, own]) => [type, sizeOf(own)] as const)
    .sort((a, b) => b[1] - a[1]);
  const parts = [...components].flatMap(([name, inner]) => {
    const described = describeModel(
      weights.filter((tensor) => tensor.name.startsWith(`${name}/`)),
      inner,
      {},
    );
    return described ? { name, ...described } : [];
  });
  return {
    architecture: named.find((value) => typeof value === 'string'),
    parameters: sizeOf(counted),
    layers: parts.length > 0 ? undefined : layerCount(languageModelOf(counted)),
    precision,
    components: parts.length > 0 ? parts : undefined,
  };
}
