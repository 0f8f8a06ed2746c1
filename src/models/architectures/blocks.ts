// The blocks that the families are made of. Each gives its tensors, under Hugging Face's names and GGUF's.
import { indices } from '../../core/collections';
import type { Shape } from '../../core/model/box';
import type { DescribedTensor, GgufTensor } from './architecture';
import type { Layer } from './family';
import type { Settings } from './settings';

type Tensors = DescribedTensor[];

export function parameter(name: string, gguf: string | undefined, shape: Shape): DescribedTensor {
  return { name, shape, gguf: gguf === undefined ? undefined : [{ name: gguf, shape }] };
}

/** A weight, and a bias for each index of its first axis. That describes a norm and a convolution too. */
export function linear(module: string, gguf: string | undefined, shape: Shape, hasBias = false): Tensors {
  const part = (ending: string, own: Shape): DescribedTensor =>
    parameter(`${module}.${ending}`, gguf && `${gguf}.${ending}`, own);
  return [part('weight', shape), ...(hasBias ? [part('bias', [shape[0]])] : [])];
}

/** A layer of a vision tower, which GGUF leaves out. */
export function biased(module: string, ...shape: number[]): Tensors {
  return linear(module, undefined, shape, true);
}

export function norms(settings: Settings, names: Record<string, string>): Tensors {
  return Object.entries(names).flatMap(([module, gguf]) => linear(module, gguf, [settings.size('hidden_size')]));
}

/** Before the attention and before the MLP. */
export function preNorms(settings: Settings, second = 'ffn_norm'): Tensors {
  return norms(settings, { input_layernorm: 'attn_norm', post_attention_layernorm: second });
}

/** The width of one head, of all the queries, and of all the keys or values. */
export function attentionSizes(settings: Settings): { head: number; queries: number; keys: number } {
  const heads = settings.size('num_attention_heads');
  const head = settings.size('head_dim', Math.floor(settings.size('hidden_size') / heads));
  return { head, queries: heads * head, keys: settings.size('num_key_value_heads', heads) * head };
}

interface AttentionOptions {
  bias?: boolean;
  outputBias?: boolean;
  /** Each head's queries and keys are normalized. */
  headNorms?: boolean;
  /** The queries' projection also gives a gate for the output. */
  gated?: boolean;
}

export function attention(
  settings: Settings,
  { bias, outputBias = bias, headNorms, gated }: AttentionOptions,
): Tensors {
  const hidden = settings.size('hidden_size');
  const { head, queries, keys } = attentionSizes(settings);
  return [
    ...linear('self_attn.q_proj', 'attn_q', [gated ? 2 * queries : queries, hidden], bias),
    ...linear('self_attn.k_proj', 'attn_k', [keys, hidden], bias),
    ...linear('self_attn.v_proj', 'attn_v', [keys, hidden], bias),
    ...linear('self_attn.o_proj', 'attn_output', [hidden, queries], outputBias),
    ...(headNorms ? ['q', 'k'].flatMap((part) => linear(`self_attn.${part}_norm`, `attn_${part}_norm`, [head])) : []),
  ];
}

const PROJECTIONS = ['gate', 'up', 'down'] as const;
export type Projection = (typeof PROJECTIONS)[number];

/** As Meta's code and Mixtral's experts call them. */
export const NUMBERED_PROJECTIONS: Record<Projection, string> = { gate: 'w1', down: 'w2', up: 'w3' };

function projectionShape(projection: Projection, hidden: number, inner: number): Shape {
  return projection === 'down' ? [hidden, inner] : [inner, hidden];
}

export function gatedMlp(
  settings: Settings,
  { module = 'mlp', ggufEnding = '', inner = settings.size('intermediate_size'), bias = false } = {},
): Tensors {
  const hidden = settings.size('hidden_size');
  return PROJECTIONS.flatMap((one) =>
    linear(`${module}.${one}_proj`, `ffn_${one}${ggufEnding}`, projectionShape(one, hidden, inner), bias),
  );
}

/** A router and its experts. `nameOf` gives an expert's projection its name, where each is stored by itself. */
export function mixtureOfExperts(
  { settings, experts }: Layer,
  module: string,
  inner: number,
  nameOf = (projection: Projection): string => `${projection}_proj`,
): Tensors {
  const [hidden, count] = [settings.size('hidden_size'), settings.size('num_local_experts')];
  const router = linear(`${module}.gate`, 'ffn_gate_inp', [count, hidden]);
  const stacked = (one: Projection): { name: string; shape: Shape } => ({
    name: `ffn_${one}_exps.weight`,
    shape: [count, ...projectionShape(one, hidden, inner)],
  });
  if (experts === 'fused') {
    const halves: GgufTensor[] = [
      { ...stacked('gate'), change: 'first-half' },
      { ...stacked('up'), change: 'second-half' },
    ];
    return [
      ...router,
      { name: `${module}.experts.gate_up_proj`, shape: [count, 2 * inner, hidden], gguf: halves },
      parameter(`${module}.experts.down_proj`, stacked('down').name, stacked('down').shape),
    ];
  }
  const tensorsOf = (one: Projection): Tensors => {
    const all = stacked(one);
    if (experts === 'mlx') return [parameter(`${module}.switch_mlp.${one}_proj.weight`, all.name, all.shape)];
    return indices(count).map((expert) => ({
      name: `${module}.experts.${expert}.${nameOf(one)}.weight`,
      shape: all.shape.slice(1),
      gguf: [{ ...all, expert }],
    }));
  };
  return [...router, ...PROJECTIONS.flatMap(tensorsOf)];
}

export function within(prefix: string, tensors: Tensors, ggufPrefix = ''): Tensors {
  return tensors.map((tensor) => ({
    ...tensor,
    name: prefix + tensor.name,
    gguf: tensor.gguf?.map((form) => ({ ...form, name: ggufPrefix + form.name })),
  }));
}

export function repeated(prefix: string, count: number, tensors: Tensors): Tensors {
  return indices(count).flatMap((index) => within(`${prefix}.${index}.`, tensors));
}
