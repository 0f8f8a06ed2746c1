import type { DescribedTensor } from '../architecture';
import { attention, biased, gatedMlp, linear, norms, parameter, preNorms, repeated, within } from '../blocks';
import { ACTIVATIONS, rotaryAttention, slides, slidingWindow } from '../computation';
import type { Family } from '../family';
import type { Settings } from '../settings';

const SIGLIP_DEFAULTS = {
  hidden_size: 768,
  intermediate_size: 3072,
  num_hidden_layers: 12,
  num_channels: 3,
  image_size: 224,
  patch_size: 16,
  vision_use_head: true,
};

function siglip(vision: Settings): DescribedTensor[] {
  const [width, inner, patch] = ['hidden_size', 'intermediate_size', 'patch_size'].map((key) => vision.size(key));
  const mlp = [...biased('mlp.fc1', inner, width), ...biased('mlp.fc2', width, inner)];
  // Gemma does not use SigLIP's pooling head, although the default config builds it.
  const head = [
    parameter('probe', undefined, [1, 1, width]),
    parameter('attention.in_proj_weight', undefined, [3 * width, width]),
    parameter('attention.in_proj_bias', undefined, [3 * width]),
    ...biased('attention.out_proj', width, width),
    ...biased('layernorm', width),
    ...mlp,
  ].map((tensor) => ({ ...tensor, optional: true }));
  return [
    ...biased('embeddings.patch_embedding', width, vision.size('num_channels'), patch, patch),
    ...linear('embeddings.position_embedding', undefined, [Math.floor(vision.size('image_size') / patch) ** 2, width]),
    ...repeated('encoder.layers', vision.size('num_hidden_layers'), [
      ...['layer_norm1', 'layer_norm2'].flatMap((module) => biased(module, width)),
      ...['q', 'k', 'v', 'out'].flatMap((part) => biased(`self_attn.${part}_proj`, width, width)),
      ...mlp,
    ]),
    ...biased('post_layernorm', width),
    ...(vision.isOn('vision_use_head') ? within('head.', head) : []),
  ];
}

export const gemma3: Family = {
  title: 'Gemma 3',
  type: 'gemma3_text',
  className: 'Gemma3',
  gguf: 'gemma3',
  defaults: {
    vocab_size: 262208,
    hidden_size: 2304,
    intermediate_size: 9216,
    num_hidden_layers: 26,
    num_attention_heads: 8,
    num_key_value_heads: 4,
    head_dim: 256,
    tie_word_embeddings: true,
    max_position_embeddings: 131072,
    rms_norm_eps: 1e-6,
    rope_theta: 1e6,
    rope_local_base_freq: 10000,
    query_pre_attn_scalar: 256,
    sliding_window: 4096,
  },
  zeroCentredNorms: true,
  layer: ({ settings }) => [
    ...preNorms(settings, 'post_attention_norm'),
    ...norms(settings, { pre_feedforward_layernorm: 'ffn_norm', post_feedforward_layernorm: 'post_ffw_norm' }),
    ...attention(settings, { bias: settings.isOn('attention_bias'), headNorms: true }),
    ...gatedMlp(settings),
  ],
  computation(settings) {
    settings.oneOf('use_bidirectional_attention', [false]);
    settings.oneOf('attn_logit_softcapping', [null]);
    return {
      norm: 'rms',
      epsilon: settings.positive('rms_norm_eps'),
      normsOutputs: true,
      embeddingScale: Math.sqrt(settings.count('hidden_size')),
      logitCap: settings.positive('final_logit_softcapping', 0) || undefined,
      attention(index) {
        const isLocal = slides(settings, index, (index + 1) % settings.count('sliding_window_pattern', 6) > 0);
        return {
          ...rotaryAttention(settings, { layerType: isLocal ? 'sliding_attention' : 'full_attention' }),
          scale: settings.positive('query_pre_attn_scalar') ** -0.5,
          window: isLocal ? slidingWindow(settings) : Infinity,
        };
      },
      mlp: { kind: 'gated', activation: settings.oneOf('hidden_activation', ACTIVATIONS, 'gelu_pytorch_tanh') },
    };
  },
  multimodal: {
    type: 'gemma3',
    base: 'language_model.model',
    head: 'language_model.lm_head.weight',
    tiesByDefault: true,
    vision(config, text) {
      const vision = config.part('vision_config', SIGLIP_DEFAULTS);
      const width = vision.size('hidden_size');
      return [
        ...within('vision_tower.', siglip(vision)),
        parameter('multi_modal_projector.mm_input_projection_weight', undefined, [width, text.size('hidden_size')]),
        parameter('multi_modal_projector.mm_soft_emb_norm.weight', undefined, [width]),
      ];
    },
    spellings: [
      [/^model\.(?=language_model|vision_tower|multi_modal_projector)/, ''],
      [/^language_model\.(?!model\.|lm_head\.)/, 'language_model.model.'],
      [/^lm_head\./, 'language_model.lm_head.'],
      [/^vision_tower\.vision_model\./, 'vision_tower.'],
    ],
  },
};
