import { attention, gatedMlp, mixtureOfExperts, preNorms } from '../blocks';
import { llamaBlocks, slides, slidingWindow, softmaxRouting, type Computation } from '../computation';
import type { Family } from '../family';
import type { StrictSettings } from '../strict-settings';

function windowOf(settings: StrictSettings): number {
  return settings.flag('use_sliding_window') ? slidingWindow(settings, 4096) : Infinity;
}

/** Only the later layers have the window. */
function computation(settings: StrictSettings): Computation {
  const first = settings.value('max_window_layers') === 0 ? 0 : settings.count('max_window_layers', 28);
  return llamaBlocks(settings, (index) => (slides(settings, index, index >= first) ? windowOf(settings) : Infinity));
}

export const qwen2: Family = {
  title: 'Qwen 2',
  type: 'qwen2',
  className: 'Qwen2',
  gguf: 'qwen2',
  defaults: {
    vocab_size: 151936,
    hidden_size: 4096,
    intermediate_size: 22016,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 32,
    max_position_embeddings: 32768,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
  },
  layer: ({ settings }) => [
    ...preNorms(settings),
    ...attention(settings, { bias: true, outputBias: false }),
    ...gatedMlp(settings),
  ],
  computation,
};

export const qwen3: Family = {
  title: 'Qwen 3',
  type: 'qwen3',
  className: 'Qwen3',
  gguf: 'qwen3',
  defaults: { ...qwen2.defaults, head_dim: 128 },
  layer: ({ settings }) => [
    ...preNorms(settings),
    ...attention(settings, { bias: settings.isOn('attention_bias'), headNorms: true }),
    ...gatedMlp(settings),
  ],
  computation,
};

export const qwen3Moe: Family = {
  title: 'Qwen 3 MoE',
  type: 'qwen3_moe',
  className: 'Qwen3Moe',
  gguf: 'qwen3moe',
  defaults: {
    vocab_size: 151936,
    hidden_size: 2048,
    intermediate_size: 6144,
    num_hidden_layers: 24,
    num_attention_heads: 32,
    num_key_value_heads: 4,
    moe_intermediate_size: 768,
    num_local_experts: 128,
    decoder_sparse_step: 1,
    num_experts_per_tok: 8,
    max_position_embeddings: 32768,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
  },
  layer(layer) {
    const { settings, index } = layer;
    const isDense =
      settings.list('mlp_only_layers')?.includes(index) ||
      settings.size('num_local_experts') === 0 ||
      (index + 1) % settings.size('decoder_sparse_step', 1) > 0;
    return [
      ...preNorms(settings),
      ...attention(settings, { bias: settings.isOn('attention_bias'), headNorms: true }),
      ...(isDense ? gatedMlp(settings) : mixtureOfExperts(layer, 'mlp', settings.size('moe_intermediate_size'))),
    ];
  },
  computation: (settings) => ({
    ...llamaBlocks(settings, () => windowOf(settings)),
    routing: softmaxRouting(settings, settings.flag('norm_topk_prob')),
  }),
};
