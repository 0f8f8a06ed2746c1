// The description of a GGUF file, from its metadata. llama.cpp's keys stand for those of a config.json.
import { remembered } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';
import type { Architecture, ExpectedTensor, UnknownArchitecture } from './architecture';
import { decoderTensors, hasUsableCounts, headTensor } from './decoder';
import type { Family } from './family';
import { FAMILIES } from './registry';
import { Settings } from './settings';

export const KEYS = {
  num_hidden_layers: 'block_count',
  hidden_size: 'embedding_length',
  intermediate_size: 'feed_forward_length',
  n_inner: 'feed_forward_length',
  max_position_embeddings: 'context_length',
  num_attention_heads: 'attention.head_count',
  num_key_value_heads: 'attention.head_count_kv',
  head_dim: 'attention.key_length',
  num_local_experts: 'expert_count',
  moe_intermediate_size: 'expert_feed_forward_length',
  n_shared_experts: 'expert_shared_count',
  first_k_dense_replace: 'leading_dense_block_count',
  q_lora_rank: 'attention.q_lora_rank',
  kv_lora_rank: 'attention.kv_lora_rank',
  qk_rope_head_dim: 'rope.dimension_count',
  full_attention_interval: 'full_attention_interval',
};

/** Tables for positions, biases that llama.cpp adds if it finds them, and layers that predict further tokens. */
const EXTRAS = /^rope_(freqs|factors_(long|short))\.weight$|\.bias$|\.nextn\./;

export function describeGguf(metadata: Metadata): Architecture | UnknownArchitecture {
  const name = new Settings(metadata).text('general.architecture');
  const config = configOf(metadata, name);
  const family = familyFor(name, config);
  if (!family)
    return {
      depth: 'none',
      reason: `The model was not checked against its metadata, as the architecture ${name} is not known.`,
    };
  const settings = new Settings(config, { attention_bias: family.defaults.attention_bias ?? false });
  if (!hasUsableCounts(settings))
    return {
      depth: 'none',
      reason: `The model was not checked against its metadata, which has no usable ${name}.block_count.`,
    };
  const predicting = new Set(
    Array.from({ length: Math.min(16, new Settings(metadata).size(`${name}.nextn_predict_layers`, 0) || 0) }, (_, at) =>
      String(settings.size('num_hidden_layers') + at),
    ),
  );
  const tensors = remembered((): ExpectedTensor[] => {
    const all = [...decoderTensors(family, settings, 'mlx'), headTensor('', settings)];
    return all.flatMap(({ gguf = [] }) => gguf);
  });
  return {
    title: family.title,
    depth: 'full',
    loader: 'llama.cpp',
    layers: settings.size('num_hidden_layers'),
    tensors: () => tensors(undefined),
    storedName: (stored) => stored,
    ignores: (stored) => EXTRAS.test(stored) || predicting.has(stored.split('.')[1]),
    embedding: 'token_embd.weight',
    tied: [],
    isTieStated: false,
  };
}

export function familyFor(name: string, config: Metadata): Family | undefined {
  const type = name === 'llama' && Number(config.num_local_experts) > 0 ? 'mixtral' : undefined;
  return FAMILIES.find((family) => (type ? family.type === type : family.gguf === name));
}

export function configOf(metadata: Metadata, name: string): Metadata {
  const stated = new Settings(metadata);
  const config: Metadata = {};
  for (const [key, own] of Object.entries(KEYS)) config[key] = stated.value(`${name}.${own}`) ?? null;
  const size = (key: string, otherwise?: number): number => stated.size(`${name}.${key}`, otherwise);
  return {
    ...config,
    vocab_size: stated.list('tokenizer.ggml.tokens')?.length ?? size('vocab_size'),
    num_hidden_layers: size('block_count') - size('nextn_predict_layers', 0),
    qk_nope_head_dim: size('attention.key_length_mla', size('attention.key_length')) - size('rope.dimension_count'),
    v_head_dim: size('attention.value_length_mla', size('attention.value_length')),
  };
}
