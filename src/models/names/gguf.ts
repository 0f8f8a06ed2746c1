// llama.cpp's names and row order, beside Hugging Face's. The gguf package's tensor_mapping.py defines the names.
import { indices } from '../../core/collections';
import { wholeBox, type Shape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { GgufTensor } from '../architectures/architecture';
import { Settings } from '../architectures/settings';
import type { Operation } from '../recipes/recipe';

const TOP: Record<string, string> = { embed_tokens: 'token_embd', norm: 'output_norm', lm_head: 'output' };
const IN_LAYER: Record<string, string> = {
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.qkv_proj': 'attn_qkv',
  'self_attn.o_proj': 'attn_output',
  'self_attn.q_norm': 'attn_q_norm',
  'self_attn.k_norm': 'attn_k_norm',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.gate_up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
  'mlp.gate': 'ffn_gate_inp',
  'block_sparse_moe.gate': 'ffn_gate_inp',
  'block_sparse_moe.router.layer': 'ffn_gate_inp',
  'block_sparse_moe.output_linear': 'ffn_down_exps',
  'mlp.shared_expert_gate': 'ffn_gate_inp_shexp',
  'mlp.shared_expert.gate_proj': 'ffn_gate_shexp',
  'mlp.shared_expert.up_proj': 'ffn_up_shexp',
  'mlp.shared_expert.down_proj': 'ffn_down_shexp',
  'mlp.shared_experts.gate_proj': 'ffn_gate_shexp',
  'mlp.shared_experts.up_proj': 'ffn_up_shexp',
  'mlp.shared_experts.down_proj': 'ffn_down_shexp',
  'self_attn.q_a_proj': 'attn_q_a',
  'self_attn.q_a_layernorm': 'attn_q_a_norm',
  'self_attn.q_b_proj': 'attn_q_b',
  'self_attn.kv_a_proj_with_mqa': 'attn_kv_a_mqa',
  'self_attn.kv_a_layernorm': 'attn_kv_a_norm',
  'self_attn.kv_b_proj': 'attn_kv_b',
};
const IN_EXPERT: Record<string, string> = {
  gate_proj: 'gate',
  up_proj: 'up',
  down_proj: 'down',
  w1: 'gate',
  w3: 'up',
  w2: 'down',
};
/** Where a layer has norms on both sides of its feed-forward part, as Gemma 2's has. */
const SANDWICHED: Record<string, string> = {
  ...IN_LAYER,
  post_attention_layernorm: 'post_attention_norm',
  pre_feedforward_layernorm: 'ffn_norm',
  post_feedforward_layernorm: 'post_ffw_norm',
};
const HEAD_COUNTS: Record<string, string[]> = {
  q: ['attention.head_count'],
  k: ['attention.head_count_kv', 'attention.head_count'],
};

/** GGUF's architectures whose norms are stored plus one. */
const NORMS_PLUS_ONE = new Set(['gemma', 'gemma2', 'gemma3', 'nemotron']);
/** Those whose Q and K have their rows reordered. Others, such as Qwen's, keep Hugging Face's order. */
const REORDERED_ROWS = new Set(['llama', 'granite', 'granitemoe', 'smollm3', 'olmo', 'minicpm', 'deepseek', 'arcee']);
/** The language model of a multimodal one has a further prefix, in either order. */
const NAME = /^(?:(?:model|language_model)\.)*(?:layers\.(\d+)\.)?(.+)\.(weight|bias)$/;

/**
 * Gives a tensor's forms in GGUF by its Hugging Face name, for a model that is laid out like Llama but is no known family.
 * `names` are all of the model's, and `metadata` is the GGUF's.
 */
export function ggufFormsByName(names: string[], metadata: Metadata): (name: string) => GgufTensor[] {
  const inLayer = names.some((name) => name.includes('.pre_feedforward_layernorm.')) ? SANDWICHED : IN_LAYER;
  const isShifted = NORMS_PLUS_ONE.has(ggufArchitecture(metadata));
  return (name) => {
    const [, layer, module = '', ending] = NAME.exec(name) ?? [];
    const [table, block] = layer === undefined ? [TOP, ''] : [inLayer, `blk.${layer}.`];
    const [, expert, projection] = /^(?:mlp|block_sparse_moe)\.experts\.(\d+)\.(\w+)$/.exec(module) ?? [];
    if (expert !== undefined && Object.hasOwn(IN_EXPERT, projection))
      return [{ name: `${block}ffn_${IN_EXPERT[projection]}_exps.${ending}`, expert: Number(expert) }];
    // Granite's experts are stacked already, with gate and up in one tensor.
    if (module === 'block_sparse_moe.input_linear')
      return [
        { name: `${block}ffn_gate_exps.${ending}`, change: 'first-half' },
        { name: `${block}ffn_up_exps.${ending}`, change: 'second-half' },
      ];
    if (!Object.hasOwn(table, module)) return [];
    const change = isShifted && name.endsWith('norm.weight') ? 'plus-one' : undefined;
    return [{ name: `${block}${table[module]}.${ending}`, change }];
  };
}

/** What brings a tensor of this shape into its form in GGUF. Undefined if nothing has to, or if that is not described. */
export function operationToGguf({ change }: GgufTensor, shape: Shape): Operation | undefined {
  if (change === 'plus-one') return { kind: 'shift', by: 1 };
  if (change === 'transposed' && shape.length === 2) return { kind: 'permute', order: [1, 0] };
  const half = shape[1] / 2;
  if ((change !== 'first-half' && change !== 'second-half') || !Number.isInteger(half)) return undefined;
  const { start, size } = wholeBox(shape);
  return { kind: 'slice', box: { start: start.with(1, change === 'first-half' ? 0 : half), size: size.with(1, half) } };
}

export function ggufArchitecture(metadata: Metadata): string {
  return new Settings(metadata).text('general.architecture');
}

/** The keys that begin with the architecture's name, without it: `block_count` for `llama.block_count`. */
export function hyperparametersIn(metadata: Metadata): Settings {
  const prefix = `${ggufArchitecture(metadata)}.`;
  const own = Object.entries(metadata).filter(([key]) => key.startsWith(prefix));
  return new Settings(Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value])));
}

/** For a GGUF Q or K of `rows` rows: for each row of a head, the Hugging Face row that Llama's conversion puts there. */
export function rotaryOrder(name: string, rows: number, metadata: Metadata): number[] | undefined {
  const part = /^blk\.\d+\.attn_([qk])\.(weight|bias)$/.exec(name)?.[1];
  const architecture = ggufArchitecture(metadata);
  if (!part || !architecture) return undefined;
  const heads = HEAD_COUNTS[part]
    .map((key) => metadata[`${architecture}.${key}`])
    .find((count) => typeof count === 'number');
  const half = heads ? rows / heads / 2 : 0;
  return Number.isInteger(half) && half > 0 ? indices(2 * half).map((row) => (row >> 1) + (row % 2) * half) : undefined;
}

export function reordersRows(metadata: Metadata): boolean {
  return REORDERED_ROWS.has(ggufArchitecture(metadata));
}
