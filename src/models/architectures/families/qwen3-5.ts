import type { Shape } from '../../../core/model/box';
import type { DescribedTensor } from '../architecture';
import { attention, biased, gatedMlp, linear, preNorms, repeated, within } from '../blocks';
import { llamaBlocks, rotaryAttention } from '../computation';
import type { Family } from '../family';
import type { Settings } from '../settings';

const VISION_DEFAULTS = {
  depth: 27,
  hidden_size: 1152,
  intermediate_size: 4304,
  in_channels: 3,
  patch_size: 16,
  spatial_merge_size: 2,
  temporal_patch_size: 2,
  out_hidden_size: 3584,
  num_position_embeddings: 2304,
};

/** Gated DeltaNet. GGUF has its heads in another order. */
function linearAttention(settings: Settings): DescribedTensor[] {
  const [hidden, heads, head] = ['hidden_size', 'linear_num_value_heads', 'linear_value_head_dim'].map((key) =>
    settings.size(key),
  );
  const values = heads * head;
  const mixed = 2 * settings.size('linear_num_key_heads') * settings.size('linear_key_head_dim') + values;
  const part = (name: string, gguf: string, shape: Shape): DescribedTensor => ({
    name: `linear_attn.${name}`,
    shape,
    gguf: [{ name: gguf, change: 'other' }],
  });
  return [
    part('in_proj_qkv.weight', 'attn_qkv.weight', [mixed, hidden]),
    part('in_proj_z.weight', 'attn_gate.weight', [values, hidden]),
    part('in_proj_a.weight', 'ssm_alpha.weight', [heads, hidden]),
    part('in_proj_b.weight', 'ssm_beta.weight', [heads, hidden]),
    part('conv1d.weight', 'ssm_conv1d.weight', [mixed, 1, settings.size('linear_conv_kernel_dim')]),
    part('dt_bias', 'ssm_dt.bias', [heads]),
    part('A_log', 'ssm_a', [heads]),
    part('norm.weight', 'ssm_norm.weight', [head]),
    part('out_proj.weight', 'ssm_out.weight', [hidden, values]),
  ];
}

function visionTower(config: Settings): DescribedTensor[] {
  const vision = config.part('vision_config', VISION_DEFAULTS);
  const [width, inner, patch] = ['hidden_size', 'intermediate_size', 'patch_size'].map((key) => vision.size(key));
  const merged = width * vision.size('spatial_merge_size') ** 2;
  return within('model.visual.', [
    ...biased('patch_embed.proj', width, vision.size('in_channels'), vision.size('temporal_patch_size'), patch, patch),
    ...linear('pos_embed', undefined, [vision.size('num_position_embeddings'), width]),
    ...repeated('blocks', vision.size('depth'), [
      ...biased('norm1', width),
      ...biased('norm2', width),
      ...biased('attn.qkv', 3 * width, width),
      ...biased('attn.proj', width, width),
      ...biased('mlp.linear_fc1', inner, width),
      ...biased('mlp.linear_fc2', width, inner),
    ]),
    ...biased('merger.norm', width),
    ...biased('merger.linear_fc1', merged, merged),
    ...biased('merger.linear_fc2', vision.size('out_hidden_size'), merged),
  ]);
}

export const qwen35: Family = {
  title: 'Qwen 3.5',
  type: 'qwen3_5_text',
  className: 'Qwen3_5',
  gguf: 'qwen35',
  defaults: {
    vocab_size: 248320,
    hidden_size: 4096,
    intermediate_size: 12288,
    num_hidden_layers: 32,
    num_attention_heads: 16,
    num_key_value_heads: 4,
    head_dim: 256,
    linear_conv_kernel_dim: 4,
    linear_key_head_dim: 128,
    linear_value_head_dim: 128,
    linear_num_key_heads: 16,
    linear_num_value_heads: 32,
    max_position_embeddings: 32768,
    rms_norm_eps: 1e-6,
    rope_theta: 10000,
    partial_rotary_factor: 0.25,
  },
  zeroCentredNorms: true,
  layer({ settings, index }) {
    const stated = settings.list('layer_types')?.[index];
    const isFull = stated
      ? stated === 'full_attention'
      : (index + 1) % settings.size('full_attention_interval', 4) === 0;
    return [
      ...preNorms(settings, 'post_attention_norm'),
      ...(isFull
        ? attention(settings, { bias: settings.isOn('attention_bias'), headNorms: true, gated: true })
        : linearAttention(settings)),
      ...gatedMlp(settings),
    ];
  },
  computation: (settings) => ({
    ...llamaBlocks(settings),
    attention(index) {
      // The convolution has the MLP's activation.
      settings.oneOf('hidden_act', ['silu', 'swish']);
      const stated = settings.layerType(index, ['full_attention', 'linear_attention']);
      const isFull = stated
        ? stated === 'full_attention'
        : (index + 1) % settings.count('full_attention_interval', 4) === 0;
      if (isFull) return { ...rotaryAttention(settings, { mayBePartial: true }), gated: true };
      const valueHeads = settings.count('linear_num_value_heads');
      return {
        kind: 'delta',
        keyHeads: settings.divisorOf(valueHeads, 'linear_num_key_heads'),
        keySize: settings.count('linear_key_head_dim'),
        valueHeads,
        valueSize: settings.count('linear_value_head_dim'),
      };
    },
  }),
  spellings: [[/^model\.language_model\./, 'model.']],
  ignores: () => /^(mtp|model\.visual)\./,
  multimodal: {
    type: 'qwen3_5',
    base: 'model.language_model',
    head: 'lm_head.weight',
    tiesByDefault: false,
    vision: visionTower,
    spellings: [
      [/^language_model\.model\./, 'language_model.'],
      [/^language_model\.(?=lm_head\.)/, ''],
      [/^(?=language_model\.|visual\.)/, 'model.'],
    ],
  },
};
