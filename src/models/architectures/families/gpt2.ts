import type { DescribedTensor } from '../architecture';
import { linear } from '../blocks';
import { ACTIVATIONS } from '../computation';
import type { Family } from '../family';

/** GPT-2's Conv1D is a linear layer whose weight is stored as [inputs, outputs]. */
function conv1d(module: string, gguf: string, inputs: number, outputs: number): DescribedTensor[] {
  const [weight, bias] = linear(module, gguf, [outputs, inputs], true);
  const forms = weight.gguf?.map((form) => ({ ...form, change: 'transposed' as const }));
  return [{ ...weight, shape: [inputs, outputs], gguf: forms }, bias];
}

export const gpt2: Family = {
  title: 'GPT-2',
  type: 'gpt2',
  className: 'GPT2',
  gguf: 'gpt2',
  defaults: {
    vocab_size: 50257,
    max_position_embeddings: 1024,
    hidden_size: 768,
    num_hidden_layers: 12,
    num_attention_heads: 12,
    tie_word_embeddings: true,
  },
  frame: {
    base: 'transformer',
    layers: 'h',
    embedding: 'wte',
    outer: (settings) => [
      ...linear('wpe', 'position_embd', [settings.size('max_position_embeddings'), settings.size('hidden_size')]),
      ...linear('ln_f', 'output_norm', [settings.size('hidden_size')], true),
    ],
  },
  layer({ settings }) {
    const hidden = settings.size('hidden_size');
    const inner = settings.size('n_inner', 4 * hidden);
    return [
      ...linear('ln_1', 'attn_norm', [hidden], true),
      ...conv1d('attn.c_attn', 'attn_qkv', hidden, 3 * hidden),
      ...conv1d('attn.c_proj', 'attn_output', hidden, hidden),
      ...linear('ln_2', 'ffn_norm', [hidden], true),
      ...conv1d('mlp.c_fc', 'ffn_up', hidden, inner),
      ...conv1d('mlp.c_proj', 'ffn_down', inner, hidden),
    ];
  },
  ignores: () => /\.(crossattention|ln_cross_attn)\./,
  computation(settings) {
    const hidden = settings.count('hidden_size');
    const heads = settings.divisorOf(hidden, 'num_attention_heads');
    const headSize = hidden / heads;
    const scaleOf = (index: number): number =>
      (settings.flag('scale_attn_weights', true) ? headSize ** -0.5 : 1) /
      (settings.flag('scale_attn_by_inverse_layer_idx') ? index + 1 : 1);
    return {
      norm: 'layer',
      epsilon: settings.positive('layer_norm_epsilon', 1e-5),
      attention: (index) => ({
        kind: 'softmax',
        heads,
        keyHeads: heads,
        headSize,
        scale: scaleOf(index),
        window: Infinity,
      }),
      mlp: { kind: 'plain', activation: settings.oneOf('activation_function', ACTIVATIONS, 'gelu_new') },
    };
  },
};
