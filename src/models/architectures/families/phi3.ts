import { attentionSizes, linear, preNorms } from '../blocks';
import { llamaBlocks, slidingWindow } from '../computation';
import type { Family } from '../family';

export const phi3: Family = {
  title: 'Phi 3',
  type: 'phi3',
  className: 'Phi3',
  gguf: 'phi3',
  defaults: {
    vocab_size: 32064,
    hidden_size: 3072,
    intermediate_size: 8192,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    max_position_embeddings: 4096,
    original_max_position_embeddings: 4096,
    rms_norm_eps: 1e-5,
    rope_theta: 10000,
  },
  layer({ settings }) {
    const [hidden, inner] = [settings.size('hidden_size'), settings.size('intermediate_size')];
    const { queries, keys } = attentionSizes(settings);
    return [
      ...preNorms(settings),
      ...linear('self_attn.qkv_proj', 'attn_qkv', [queries + 2 * keys, hidden]),
      ...linear('self_attn.o_proj', 'attn_output', [hidden, queries]),
      ...linear('mlp.gate_up_proj', 'ffn_up', [2 * inner, hidden]),
      ...linear('mlp.down_proj', 'ffn_down', [hidden, inner]),
    ];
  },
  computation: (settings) =>
    llamaBlocks(settings, () => slidingWindow(settings), {
      mayBePartial: true,
      aliases: { su: 'longrope', yarn: 'longrope' },
    }),
};
