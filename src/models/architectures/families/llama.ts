import { attention, gatedMlp, preNorms } from '../blocks';
import { llamaBlocks } from '../computation';
import type { Family } from '../family';

export const llama: Family = {
  title: 'Llama',
  type: 'llama',
  className: 'Llama',
  gguf: 'llama',
  defaults: {
    vocab_size: 32000,
    hidden_size: 4096,
    intermediate_size: 11008,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    max_position_embeddings: 2048,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
  },
  layer: ({ settings }) => [
    ...preNorms(settings),
    ...attention(settings, { bias: settings.isOn('attention_bias') }),
    ...gatedMlp(settings, { bias: settings.isOn('mlp_bias') }),
  ],
  computation: (settings) => llamaBlocks(settings),
};
