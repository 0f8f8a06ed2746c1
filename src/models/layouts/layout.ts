// How a training framework stores a model, beside how Transformers does.
import type { Shape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { NUMBERED_PROJECTIONS, type Projection } from '../architectures/blocks';
import type { Settings } from '../architectures/settings';
import type { Operation } from '../recipes/recipe';

export interface TrainingLayout {
  /** For messages, such as "Megatron". */
  title: string;
  /** What the files record, under the keys of a config.json. */
  recorded: Metadata;
  /** As `recorded`, but a config that is given overrides these. */
  likely: Metadata;
  /** The rows of an embedding that is padded beyond the vocabulary. */
  paddedRows?: number;
  unrecorded: Unrecorded[];
  /** Settings that no config.json can express, as `name: value`. */
  unsupported: string[];
  /** Settings that are not known, although their names do not suggest that they change the model. */
  unknown: string[];
  /** The tensors of Transformers that a stored one holds: none for training state, and undefined if that is not known. */
  partsOf(tensor: Tensor, settings: Settings): TensorPart[] | undefined;
}

/** What changes the model's output, and the files do not record. */
export interface Unrecorded {
  what: string;
  /** Whether a config that is given has it. */
  isIn(config: Metadata): boolean;
}

export const ALL_SETTINGS: Unrecorded = { what: 'its settings', isIn: () => true };
export const ROPE_BASE = unrecordedKey("RoPE's base", 'rope_theta');
export const LLAMA3_SCALING: Unrecorded = {
  what: "the figures of Llama 3's RoPE scaling",
  isIn: ({ rope_scaling: older, rope_parameters: newer }) => JSON.stringify([older, newer]).includes('"llama3"'),
};

/** The config may have the key at any depth. */
export function unrecordedKey(what: string, key: string): Unrecorded {
  return { what, isIn: (config) => JSON.stringify(config).includes(`"${key}"`) };
}

export interface TensorPart {
  name: string;
  operations: Operation[];
}

/** The `model_type` of each family that a layout can hold, with its class. */
export const LAYOUT_CLASSES: Partial<Record<string, string>> = {
  llama: 'LlamaForCausalLM',
  mistral: 'MistralForCausalLM',
  mixtral: 'MixtralForCausalLM',
  qwen2: 'Qwen2ForCausalLM',
  qwen3: 'Qwen3ForCausalLM',
  qwen3_moe: 'Qwen3MoeForCausalLM',
};

export const EMBEDDING = 'model.embed_tokens.weight';
export const HEAD = 'lm_head.weight';

function expertsModule(settings: Settings): string {
  return settings.text('model_type') === 'mixtral' ? 'block_sparse_moe' : 'mlp';
}

export function routerName(settings: Settings): string {
  return `${expertsModule(settings)}.gate`;
}

/** Of a dense layer's projection, or an expert's. */
export function projectionName(projection: Projection, settings: Settings, expert?: number): string {
  if (expert === undefined) return `mlp.${projection}_proj`;
  const module = expertsModule(settings);
  const own = module === 'mlp' ? `${projection}_proj` : NUMBERED_PROJECTIONS[projection];
  return `${module}.experts.${expert}.${own}`;
}

/** Positions `start` to `start + length` of one axis. */
export function rangeOf(shape: Shape, axis: number, start: number, length: number): Operation {
  return {
    kind: 'slice',
    box: { start: shape.map((_, at) => (at === axis ? start : 0)), size: shape.with(axis, length) },
  };
}

export function withoutUndefined(settings: Record<string, Metadata[string] | undefined>): Metadata {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Metadata;
}
