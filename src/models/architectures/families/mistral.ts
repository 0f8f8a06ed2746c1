import { attention, gatedMlp, mixtureOfExperts, NUMBERED_PROJECTIONS, preNorms } from '../blocks';
import { llamaBlocks, slides, slidingWindow, softmaxRouting } from '../computation';
import type { Family } from '../family';

export const mistral: Family = {
  title: 'Mistral',
  type: 'mistral',
  className: 'Mistral',
  gguf: 'llama',
  defaults: {
    vocab_size: 32000,
    hidden_size: 4096,
    intermediate_size: 14336,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 8,
    max_position_embeddings: 131072,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
  },
  layer: ({ settings }) => [...preNorms(settings), ...attention(settings, {}), ...gatedMlp(settings)],
  computation: (settings) =>
    llamaBlocks(settings, (index) => (slides(settings, index, true) ? slidingWindow(settings, 4096) : Infinity)),
};

export const mixtral: Family = {
  title: 'Mixtral',
  type: 'mixtral',
  className: 'Mixtral',
  gguf: 'llama',
  defaults: { ...mistral.defaults, num_local_experts: 8, num_experts_per_tok: 2, rms_norm_eps: 1e-5, rope_theta: 1e6 },
  layer: (layer) => [
    ...preNorms(layer.settings),
    ...attention(layer.settings, {}),
    ...mixtureOfExperts(
      layer,
      'block_sparse_moe',
      layer.settings.size('intermediate_size'),
      (one) => NUMBERED_PROJECTIONS[one],
    ),
  ],
  spellings: [[/\.mlp\./, '.block_sparse_moe.']],
  computation: (settings) => ({
    ...llamaBlocks(settings, () => slidingWindow(settings)),
    routing: softmaxRouting(settings),
  }),
};
