import { indices } from '../../../core/collections';
import type { DescribedTensor } from '../architecture';
import { gatedMlp, linear, mixtureOfExperts, preNorms } from '../blocks';
import { llamaBlocks } from '../computation';
import type { Family, Layer } from '../family';
import type { Settings } from '../settings';

const MAX_PREDICTION_LAYERS = 16;

/** Queries, keys and values all pass through a narrow latent vector. */
function latentAttention(settings: Settings): DescribedTensor[] {
  const [hidden, heads, rotary, plain, value, rank] = [
    'hidden_size',
    'num_attention_heads',
    'qk_rope_head_dim',
    'qk_nope_head_dim',
    'v_head_dim',
    'kv_lora_rank',
  ].map((key) => settings.size(key));
  const [queries, queryRank] = [heads * (plain + rotary), settings.size('q_lora_rank', 0)];
  const bias = settings.isOn('attention_bias');
  const keysAndValues = [heads * (plain + value), rank];
  return [
    ...(queryRank === 0
      ? linear('self_attn.q_proj', 'attn_q', [queries, hidden])
      : [
          ...linear('self_attn.q_a_proj', 'attn_q_a', [queryRank, hidden], bias),
          ...linear('self_attn.q_a_layernorm', 'attn_q_a_norm', [queryRank]),
          ...linear('self_attn.q_b_proj', 'attn_q_b', [queries, queryRank]),
        ]),
    ...linear('self_attn.kv_a_proj_with_mqa', 'attn_kv_a_mqa', [rank + rotary, hidden], bias),
    ...linear('self_attn.kv_a_layernorm', 'attn_kv_a_norm', [rank]),
    {
      name: 'self_attn.kv_b_proj.weight',
      shape: keysAndValues,
      // Older GGUF files have it whole, and newer ones in two.
      gguf: [
        { name: 'attn_kv_b.weight', shape: keysAndValues, optional: true },
        { name: 'attn_k_b.weight', shape: [heads, rank, plain], optional: true, change: 'other' },
        { name: 'attn_v_b.weight', shape: [heads, value, rank], optional: true, change: 'other' },
      ],
    },
    ...linear('self_attn.o_proj', 'attn_output', [hidden, heads * value], bias),
  ];
}

function experts(layer: Layer): DescribedTensor[] {
  const { settings } = layer;
  const [inner, shape] = [settings.size('moe_intermediate_size'), [settings.size('num_local_experts')]];
  const shared = inner * settings.size('n_shared_experts', 0);
  return [
    ...mixtureOfExperts(layer, 'mlp', inner),
    // DeepSeek V2 has the same name in GGUF, and no such bias.
    { name: 'mlp.gate.e_score_correction_bias', shape, gguf: [{ name: 'exp_probs_b.bias', shape, optional: true }] },
    ...(shared === 0 ? [] : gatedMlp(settings, { module: 'mlp.shared_experts', ggufEnding: '_shexp', inner: shared })),
  ];
}

export const deepseekV3: Family = {
  title: 'DeepSeek V3',
  type: 'deepseek_v3',
  className: 'DeepseekV3',
  gguf: 'deepseek2',
  defaults: {
    vocab_size: 129280,
    hidden_size: 7168,
    intermediate_size: 18432,
    moe_intermediate_size: 2048,
    num_hidden_layers: 61,
    num_attention_heads: 128,
    n_shared_experts: 1,
    num_local_experts: 256,
    kv_lora_rank: 512,
    q_lora_rank: 1536,
    qk_rope_head_dim: 64,
    qk_nope_head_dim: 128,
    v_head_dim: 128,
    first_k_dense_replace: 3,
    num_nextn_predict_layers: 1,
    num_experts_per_tok: 8,
    n_group: 8,
    topk_group: 4,
    routed_scaling_factor: 2.5,
    norm_topk_prob: true,
    rope_interleave: true,
    max_position_embeddings: 4096,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
  },
  layer: (layer) => [
    ...preNorms(layer.settings),
    ...latentAttention(layer.settings),
    ...(layer.index < layer.settings.size('first_k_dense_replace') ? gatedMlp(layer.settings) : experts(layer)),
  ],
  computation(settings) {
    // Transformers does not read these three, and DeepSeek's own code does.
    const scores = settings.oneOf('scoring_func', ['sigmoid'] as const);
    settings.oneOf('topk_method', ['noaux_tc']);
    settings.oneOf('moe_layer_freq', [1]);
    return {
      ...llamaBlocks(settings),
      attention: () => ({
        kind: 'latent',
        heads: settings.count('num_attention_heads'),
        rank: settings.count('kv_lora_rank'),
        nopeSize: settings.count('qk_nope_head_dim'),
        valueSize: settings.count('v_head_dim'),
        rotary: { headSize: settings.count('qk_rope_head_dim'), interleaved: settings.flag('rope_interleave') },
      }),
      routing: {
        used: settings.count('num_experts_per_tok'),
        scores,
        normalizes: settings.flag('norm_topk_prob'),
        scale: settings.positive('routed_scaling_factor'),
        groups: {
          count: settings.divisorOf(settings.count('num_local_experts'), 'n_group', 1),
          used: settings.count('topk_group', 1),
        },
      },
    };
  },
  // Further layers predict further tokens. Only training and speculative decoding use them.
  ignores(settings) {
    const count = Math.min(MAX_PREDICTION_LAYERS, settings.size('num_nextn_predict_layers', 0) || 0);
    const further = indices(count).map((at) => settings.size('num_hidden_layers') + at);
    return new RegExp(`^model\\.layers\\.(${further.join('|')})\\.`);
  },
};
