// A quantizer also changes the model around its weights. These steps undo that, once the weights are dequantized.
import type { Step, Weight } from '../../convert/weight';
import { indices } from '../../core/collections';
import { sameShape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { isConv1D } from '../../models/architectures/conv1d';
import { FLOAT_TYPES } from '../../models/recipes/cast';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Sources } from '../scheduler/sources';
import { defectOf } from './source-tensors';

const ACTIVATION_SCALES = /^(.*\.)(?:act|gelu_impl)\.scales$/;
/** The layer after the activation: in StarCoder2, in Falcon, NeoX and BLOOM, in MPT, and in GPT-J. */
const AFTER_ACTIVATION = ['c_proj', 'dense_4h_to_h', 'down_proj', 'fc_out'];
const STACKED_EXPERTS = /^(.+)\.switch_mlp\.(.+)$/;
const NUMBERED_PROJECTIONS: Record<string, string> = { gate_proj: 'w1', down_proj: 'w2', up_proj: 'w3' };
/** MLX renames, splits or shifts their other weights too. */
const REBUILT_BY_MLX = /^(gpt2|gpt_oss|qwen3_5|qwen3_next)/;

/** They follow a merge, as an adapter was trained on the quantized model. Only a folder gets Transformers' layout. */
export function dequantizingSteps(checkpoint: OpenCheckpoint, sources: Sources, isFolder: boolean): Step[] {
  const schemes = new Set(checkpoint.weights.map(({ recipe }) => recipe?.scheme));
  const { config } = checkpoint.folder;
  const steps = schemes.has('awq') ? [foldActivationScales(checkpoint, sources)] : [];
  if (isFolder && config)
    steps.push(schemes.has('mlx-affine') ? unstackExperts(config, sources) : transposeConv1D(checkpoint));
  return steps;
}

/** AWQ divides an activation by its scales, which is the same as dividing the next weight's columns by them. */
function foldActivationScales({ weights: entries }: OpenCheckpoint, sources: Sources): Step {
  const shapes = new Map(entries.map(({ tensor }) => [tensor.name, tensor.shape]));
  const scalesBefore = new Map<string, Entry>();
  for (const entry of entries) {
    const { name, shape } = entry.tensor;
    const module = ACTIVATION_SCALES.exec(name)?.[1];
    if (module === undefined) continue;
    const next =
      AFTER_ACTIVATION.map((layer) => `${module}${layer}.weight`).find((one) =>
        sameShape(shapes.get(one)?.slice(1) ?? [], shape),
      ) ?? fail('unsupported', `AWQ's "${name}" divides an activation, and no weight after it is known to take that.`);
    scalesBefore.set(next, entry);
  }
  return (weights, notes) => {
    const folded = new Set(weights.map(({ name }) => scalesBefore.get(name)?.tensor.name));
    return weights.flatMap((weight) => {
      const { name, recipe } = weight;
      const scales = scalesBefore.get(name);
      if (!scales) return folded.has(name) ? [] : weight;
      notes.add('change', "Divided by AWQ's scales for the activation before it, which are then left out.", name);
      return {
        name,
        recipe: { kind: 'divide', inputs: [recipe, sources.recipeOf(scales)] },
        defect: weight.defect ?? defectOf(scales),
        writeAs: weight.writeAs ?? FLOAT_TYPES.find((type) => type === sources.build(recipe).dtype),
      };
    });
  };
}

/** Quantizers make a linear layer of GPT-2's Conv1D. */
function transposeConv1D({ weights: entries, folder }: OpenCheckpoint): Step {
  const quantized = new Set(entries.flatMap(({ recipe, tensor }) => (recipe ? tensor.name : [])));
  return (weights, notes) =>
    weights.map((weight) => {
      const { name, recipe } = weight;
      // A merge may have put the body's prefix before it.
      const isQuantized = quantized.has(name) || quantized.has(name.slice(name.indexOf('.') + 1));
      if (!isQuantized || !isConv1D(folder.config, name)) return weight;
      notes.add('change', "Transposed, as Transformers' Conv1D is [inputs, outputs].", name);
      return { ...weight, recipe: { kind: 'permute', order: [1, 0], inputs: [recipe] } };
    });
}

/** MLX stacks the experts of a layer, and Transformers stores each by itself. */
function unstackExperts(config: Metadata, sources: Sources): Step {
  const refuse = (what: string): never =>
    fail(
      'unsupported',
      `MLX lays out ${what} in its own way, and Transformers' way is not known. Dequantize to safetensors to keep MLX's.`,
    );
  return async (weights, notes) => {
    const type = config.model_type;
    if (typeof type === 'string' && REBUILT_BY_MLX.test(type)) refuse(`a ${type} model`);
    const result: Weight[] = [];
    const isKnown = await (await import('../../models/architectures/describe')).storedNamesOf(config);
    for (const weight of weights) {
      const { name, recipe } = weight;
      const { shape } = sources.build(recipe);
      const [, module, own] = (STACKED_EXPERTS.exec(name) ?? []) as (string | undefined)[];
      if (own === undefined) {
        if (shape.length > 2 && /conv|patch_embed/.test(name)) refuse(`the convolution "${name}"`);
        result.push(weight);
        continue;
      }
      const spellings = [own, own.replace(/^\w+/, (projection) => NUMBERED_PROJECTIONS[projection] ?? projection)];
      const ending = spellings.find((one) => isKnown(`${module}.experts.0.${one}`)) ?? refuse(`the experts "${name}"`);
      notes.add('change', "MLX's stack of experts is split into a tensor for each, as Transformers stores them.", name);
      for (const index of indices(shape[0]))
        result.push({
          ...weight,
          name: `${module}.experts.${index}.${ending}`,
          recipe: { kind: 'index', index, inputs: [recipe] },
        });
    }
    return result;
  };
}
