// The description of a GGUF file, from its metadata. llama.cpp's keys stand for those of a config.json.
import type { Metadata } from '../../core/model/metadata';
import { ggufArchitecture, hyperparametersIn } from '../names/gguf';
import type { Architecture, GgufTensor, UnknownArchitecture } from './architecture';
import { decoderTensors, hasUsableCounts, headTensor } from './decoder';
import type { Family } from './family';
import { FAMILIES } from './registry';
import { Settings } from './settings';
import type { StrictSettings } from './strict-settings';

/** By Transformers' key: GGUF's, without the architecture's name before it. */
export const GGUF_KEYS: Record<string, string> = {
  num_hidden_layers: 'block_count',
  hidden_size: 'embedding_length',
  intermediate_size: 'feed_forward_length',
  n_inner: 'feed_forward_length',
  max_position_embeddings: 'context_length',
  rms_norm_eps: 'attention.layer_norm_rms_epsilon',
  layer_norm_epsilon: 'attention.layer_norm_epsilon',
  final_logit_softcapping: 'final_logit_softcapping',

  num_attention_heads: 'attention.head_count',
  num_key_value_heads: 'attention.head_count_kv',
  head_dim: 'attention.key_length',
  q_lora_rank: 'attention.q_lora_rank',
  kv_lora_rank: 'attention.kv_lora_rank',
  rope_theta: 'rope.freq_base',
  qk_rope_head_dim: 'rope.dimension_count',
  sliding_window: 'attention.sliding_window',
  sliding_window_pattern: 'attention.sliding_window_pattern',
  attn_logit_softcapping: 'attn_logit_softcapping',

  num_local_experts: 'expert_count',
  num_experts_per_tok: 'expert_used_count',
  moe_intermediate_size: 'expert_feed_forward_length',
  n_shared_experts: 'expert_shared_count',
  first_k_dense_replace: 'leading_dense_block_count',
  n_group: 'expert_group_count',
  topk_group: 'expert_group_used_count',
  routed_scaling_factor: 'expert_weights_scale',
  norm_topk_prob: 'expert_weights_norm',

  full_attention_interval: 'full_attention_interval',
  linear_conv_kernel_dim: 'ssm.conv_kernel',
  linear_key_head_dim: 'ssm.state_size',
  linear_value_head_dim: 'ssm.state_size',
  linear_num_key_heads: 'ssm.group_count',
  linear_num_value_heads: 'ssm.time_step_rank',
};

/** Tables for positions, biases that llama.cpp adds if it finds them, and layers that predict further tokens. */
const EXTRAS = /^rope_(freqs|factors_(long|short))\.weight$|\.bias$|\.nextn\./;
const GEMMA_27B_LAYERS = 62;

export function describeGguf(metadata: Metadata): Architecture | UnknownArchitecture {
  const name = ggufArchitecture(metadata);
  const { family, config } = configOfGguf(metadata);
  const unchecked = 'The model was not checked against its metadata';
  if (!family) return { depth: 'none', reason: `${unchecked}, as the architecture ${name} is not known.` };
  const settings = new Settings(config);
  if (!hasUsableCounts(settings))
    return { depth: 'none', reason: `${unchecked}, which has no usable ${name}.block_count.` };

  const [layers, blocks] = [settings.size('num_hidden_layers'), hyperparametersIn(metadata).size('block_count')];
  const predictsFurtherTokens = (block: number): boolean => block >= layers && block < blocks;
  let tensors: GgufTensor[] | undefined;
  return {
    title: family.title,
    depth: 'full',
    loader: 'llama.cpp',
    layers,
    tensors: () =>
      (tensors ??= [...decoderTensors(family, settings, 'mlx'), headTensor('', settings)].flatMap(
        ({ gguf = [] }) => gguf,
      )),
    storedName: (stored) => stored,
    ignores: (stored) => EXTRAS.test(stored) || predictsFurtherTokens(Number(stored.split('.')[1])),
    embedding: 'token_embd.weight',
    tied: [],
    isTieStated: false,
  };
}

/** Its family if that is known, and its metadata as a config, with null for each key that it lacks. */
export function configOfGguf(metadata: Metadata): { family?: Family; config: Metadata } {
  const [name, own] = [ggufArchitecture(metadata), hyperparametersIn(metadata)];
  const isMixtral = name === 'llama' && Number(own.value('expert_count')) > 0;
  const family = FAMILIES.find(({ type, gguf }) => (isMixtral ? type === 'mixtral' : gguf === name));
  const keyLength = own.size('attention.key_length_mla', own.size('attention.key_length'));
  const config = {
    ...Object.fromEntries(Object.entries(GGUF_KEYS).map(([key, stored]) => [key, own.value(stored) ?? null])),
    vocab_size: new Settings(metadata).list('tokenizer.ggml.tokens')?.length ?? own.size('vocab_size'),
    num_hidden_layers: own.size('block_count') - own.size('nextn_predict_layers', 0),
    qk_nope_head_dim: keyLength - own.size('rope.dimension_count'),
    v_head_dim: own.size('attention.value_length_mla', own.size('attention.value_length')),
    attention_bias: family?.defaults.attention_bias ?? false,
  };
  return { family, config };
}

/** GGUF does not store Gemma's `query_pre_attn_scalar`. llama.cpp takes the size of a head, except in the 27B model. */
export function gemmaQueryScalar(settings: StrictSettings): number {
  return settings.count('num_hidden_layers') === GEMMA_27B_LAYERS
    ? Math.floor(settings.count('hidden_size') / settings.count('num_attention_heads'))
    : settings.count('head_dim');
}
