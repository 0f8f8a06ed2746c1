// A GGUF's metadata as the settings of its family, with the values that llama.cpp takes where the file has none.
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { RotaryChoice } from '../architectures/computation';
import type { Family } from '../architectures/family';
import { configOf, familyFor, KEYS } from '../architectures/gguf';
import { yarnGain } from '../architectures/rope-parameters';
import { Settings } from '../architectures/settings';
import { StrictSettings } from '../architectures/strict-settings';
import { reordersRows } from '../names/gguf';
import type { Rotary, Weights } from './model';
import { frequenciesOf, yarnDivisor } from './rotary';

/** Those that only a pass needs, by Transformers' names. */
const FURTHER_KEYS = {
  rms_norm_eps: 'attention.layer_norm_rms_epsilon',
  layer_norm_epsilon: 'attention.layer_norm_epsilon',
  num_experts_per_tok: 'expert_used_count',
  n_group: 'expert_group_count',
  topk_group: 'expert_group_used_count',
  routed_scaling_factor: 'expert_weights_scale',
  norm_topk_prob: 'expert_weights_norm',
  sliding_window: 'attention.sliding_window',
  sliding_window_pattern: 'attention.sliding_window_pattern',
  final_logit_softcapping: 'final_logit_softcapping',
  attn_logit_softcapping: 'attn_logit_softcapping',
  linear_conv_kernel_dim: 'ssm.conv_kernel',
  linear_key_head_dim: 'ssm.state_size',
  linear_value_head_dim: 'ssm.state_size',
  linear_num_key_heads: 'ssm.group_count',
  linear_num_value_heads: 'ssm.time_step_rank',
};
const ALL_KEYS: Record<string, string | undefined> = { ...KEYS, ...FURTHER_KEYS };
/** They are read below, follow from others, or change nothing for a text. */
const OTHER_KEYS = new RegExp(
  '^(vocab_size|nextn_predict_layers|expert_gating_func|expert_shared_feed_forward_length|ssm\\.inner_size|' +
    'attention\\.(causal|value_length|(key|value)_length_mla)|rope\\.(freq_base(_swa)?|scale_linear|dimension_sections)|' +
    'rope\\.scaling\\.(type|factor|attn_factor|original_context_length|finetuned|yarn_(log_multiplier|beta_fast|beta_slow)))$',
);
const SIGMOID_GATING = 2;
/** llama.cpp knows Gemma 3 27B, whose queries are not scaled by the size of its heads, by its number of layers. */
const GEMMA_27B_LAYERS = 62;

export interface GgufSettings {
  family: Family;
  settings: Settings;
  strict: StrictSettings;
  rotary(weights: Weights, choice: RotaryChoice, tokens: number): Promise<Rotary>;
}

export function ggufSettings(metadata: Metadata): GgufSettings {
  const name = new Settings(metadata).text('general.architecture');
  const config = configOf(metadata, name);
  const family = familyFor(name, config) ?? fail('unsupported', `The probe does not know the architecture ${name}.`);
  const value = (key: string): MetadataValue | undefined => metadata[`${name}.${key}`];
  const own = new StrictSettings({ value }, (key) => `${name}.${key}`);
  const known = new Set(Object.values(ALL_KEYS));
  for (const key of Object.keys(metadata).flatMap((one) =>
    one.startsWith(`${name}.`) ? one.slice(name.length + 1) : [],
  ))
    if (!known.has(key) && !OTHER_KEYS.test(key)) own.refuse(key, 'a model without it');
  own.oneOf('attention.causal', [true]);
  if (name === 'deepseek2') own.oneOf('expert_gating_func', [SIGMOID_GATING], 1);

  for (const [key, stored] of Object.entries(FURTHER_KEYS)) config[key] = value(stored) ?? null;
  // Of these families, llama.cpp gives only Gemma and gpt-oss a window.
  if (!/^(gemma3|gpt-oss)$/.test(name) || config.sliding_window === 0) config.sliding_window = null;
  config.routed_scaling_factor ||= 1;
  if (name === 'qwen3moe') config.norm_topk_prob = true;
  if (name === 'gemma3')
    config.query_pre_attn_scalar =
      config.num_hidden_layers === GEMMA_27B_LAYERS
        ? own.count('embedding_length') / own.count('attention.head_count')
        : config.head_dim;
  const settings = new Settings(config, { attention_bias: family.defaults.attention_bias ?? false });
  const interleaved = reordersRows(metadata) || name === 'deepseek2';
  return {
    family,
    settings,
    strict: new StrictSettings(settings, (key) => `${name}.${ALL_KEYS[key] ?? key}`),
    rotary: async (weights, choice, tokens) => ({ ...(await rotaryOf(own, weights, choice, tokens)), interleaved }),
  };
}

async function rotaryOf(
  own: StrictSettings,
  weights: Weights,
  { headSize, layerType }: RotaryChoice,
  tokens: number,
): Promise<Omit<Rotary, 'interleaved'>> {
  const dimensions = own.count('rope.dimension_count', headSize);
  if (dimensions > headSize || dimensions % 2 > 0) own.refuse('rope.dimension_count', 'an even part of each head');
  const isLocal = layerType === 'sliding_attention';
  const base = own.positive(isLocal ? 'rope.freq_base_swa' : 'rope.freq_base', 10000);
  const type = own.oneOf('rope.scaling.type', ['linear', 'none', 'yarn', 'longrope']);
  const factorKey = ['rope.scaling.factor', 'rope.scale_linear'].find((key) => own.value(key));
  const factor = factorKey && type !== 'none' && !isLocal ? own.positive(factorKey) : 1;
  const original = own.count('rope.scaling.original_context_length', own.count('context_length'));
  const [fast, slow] = [own.oneOf('rope.scaling.yarn_beta_fast', [32]), own.oneOf('rope.scaling.yarn_beta_slow', [1])];
  const scaled = type === 'yarn' ? yarnDivisor({ base, dimensions, factor, original, fast, slow }) : () => factor;
  const tables = ['rope_freqs.weight', `rope_factors_${tokens > original ? 'long' : 'short'}.weight`];
  const table = tables.find((one) => weights.has(one));
  const divisors = table === undefined ? undefined : await weights.values(table);
  if (divisors && divisors.length < dimensions / 2)
    fail('index-mismatch', `"${table}" needs ${dimensions / 2} values.`);
  // DeepSeek has YaRN's gain in the scores, and not in the turned values alone.
  const weight = own.value('rope.scaling.yarn_log_multiplier')
    ? 10 * own.positive('rope.scaling.yarn_log_multiplier')
    : 0;
  return {
    frequencies: frequenciesOf(base, dimensions, (pair) => scaled(pair) * (divisors?.[pair] ?? 1)),
    gain: own.positive('rope.scaling.attn_factor', 1) * (type === 'yarn' && weight === 0 ? yarnGain(factor) : 1),
    scoreGain: yarnGain(factor, weight) ** 2,
  };
}
