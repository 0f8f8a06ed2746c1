// llama.cpp's names and row order, beside Hugging Face's. The gguf package's tensor_mapping.py defines the names.
import { indices } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';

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

/** Gives a Hugging Face name its GGUF name, and leaves any other as it is. `names` are all of its model's. */
export function ggufNamer(names: string[]): (name: string) => string {
  const inLayer = names.some((name) => name.includes('.pre_feedforward_layernorm.')) ? SANDWICHED : IN_LAYER;
  return (name) => {
    const [, layer, module = '', ending] = /^(?:model\.)?(?:layers\.(\d+)\.)?(.+)\.(weight|bias)$/.exec(name) ?? [];
    const table = layer === undefined ? TOP : inLayer;
    if (!Object.hasOwn(table, module)) return name;
    return `${layer === undefined ? '' : `blk.${layer}.`}${table[module]}.${ending}`;
  };
}

/** For a GGUF Q or K of `rows` rows: for each row of a head, the Hugging Face row that Llama's conversion puts there. */
export function rotaryOrder(name: string, rows: number, metadata: Metadata): number[] | undefined {
  const part = /^blk\.\d+\.attn_([qk])\.(weight|bias)$/.exec(name)?.[1];
  const architecture = metadata['general.architecture'];
  if (!part || typeof architecture !== 'string') return undefined;
  const heads = HEAD_COUNTS[part]
    .map((key) => metadata[`${architecture}.${key}`])
    .find((count) => typeof count === 'number');
  const half = heads ? rows / heads / 2 : 0;
  return Number.isInteger(half) && half > 0 ? indices(2 * half).map((row) => (row >> 1) + (row % 2) * half) : undefined;
}

/** Other architectures, such as Qwen's, keep Hugging Face's order. */
export function reordersRows(metadata: Metadata): boolean {
  return metadata['general.architecture'] === 'llama';
}
