import type { Shape } from '../../../core/model/box';
import type { DescribedTensor } from '../architecture';
import { attention, linear, parameter, preNorms } from '../blocks';
import { llamaBlocks, slides, slidingWindow, softmaxRouting } from '../computation';
import type { Family } from '../family';

export const gptOss: Family = {
  title: 'gpt-oss',
  type: 'gpt_oss',
  className: 'GptOss',
  gguf: 'gpt-oss',
  defaults: {
    vocab_size: 201088,
    hidden_size: 2880,
    intermediate_size: 2880,
    num_hidden_layers: 36,
    num_attention_heads: 64,
    num_key_value_heads: 8,
    head_dim: 64,
    num_local_experts: 128,
    attention_bias: true,
    num_experts_per_tok: 4,
    max_position_embeddings: 131072,
    rms_norm_eps: 1e-5,
    rope_theta: 150000,
    rope_parameters: { rope_type: 'yarn', factor: 32, truncate: false, original_max_position_embeddings: 4096 },
  },
  layer({ settings }) {
    const [hidden, inner, count] = ['hidden_size', 'intermediate_size', 'num_local_experts'].map((key) =>
      settings.size(key),
    );
    // Gate and up alternate along the last axis, and GGUF has them apart and transposed.
    const experts = (name: string, shape: Shape, gguf: string[], ggufShape: Shape): DescribedTensor => ({
      name: `mlp.experts.${name}`,
      shape: [count, ...shape],
      gguf: gguf.map((own) => ({ name: `ffn_${own}`, shape: [count, ...ggufShape], change: 'other' })),
    });
    return [
      ...preNorms(settings, 'post_attention_norm'),
      ...attention(settings, { bias: settings.isOn('attention_bias') }),
      parameter('self_attn.sinks', 'attn_sinks.weight', [settings.size('num_attention_heads')]),
      ...linear('mlp.router', 'ffn_gate_inp', [count, hidden], true),
      experts('gate_up_proj', [hidden, 2 * inner], ['gate_exps.weight', 'up_exps.weight'], [inner, hidden]),
      experts('gate_up_proj_bias', [2 * inner], ['gate_exps.bias', 'up_exps.bias'], [inner]),
      experts('down_proj', [inner, hidden], ['down_exps.weight'], [hidden, inner]),
      parameter('mlp.experts.down_proj_bias', 'ffn_down_exps.bias', [count, hidden]),
    ];
  },
  computation: (settings) => ({
    ...llamaBlocks(settings, (index) =>
      slides(settings, index, index % 2 === 0) ? slidingWindow(settings, 128) : Infinity,
    ),
    // Transformers does not read the key, and OpenAI's own code does.
    mlp: { kind: 'clamped', limit: settings.oneOf('swiglu_limit', [7]) },
    routing: softmaxRouting(settings),
  }),
};
