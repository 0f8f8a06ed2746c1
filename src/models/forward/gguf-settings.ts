// A GGUF's metadata as the settings of its family, with the values that llama.cpp takes where the file has none.
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { RotaryChoice } from '../architectures/computation';
import type { Family } from '../architectures/family';
import { configOfGguf, gemmaQueryScalar, GGUF_KEYS } from '../architectures/gguf';
import { yarnGain } from '../architectures/rope-parameters';
import { Settings } from '../architectures/settings';
import { FOR_PROBE, StrictSettings } from '../architectures/strict-settings';
import { ggufArchitecture, hyperparametersIn, reordersRows } from '../names/gguf';
import type { Rotary, Weights } from './model';
import { frequenciesOf, yarnDivisor } from './rotary';

/** They are read below, follow from others, or change nothing for a text. */
const OTHER_KEYS = new RegExp(
  '^(vocab_size|nextn_predict_layers|expert_gating_func|expert_shared_feed_forward_length|ssm\\.inner_size|' +
    'attention\\.(causal|value_length|(key|value)_length_mla)|rope\\.(freq_base_swa|scale_linear|dimension_sections)|' +
    'rope\\.scaling\\.(type|factor|attn_factor|original_context_length|finetuned|yarn_(log_multiplier|beta_fast|beta_slow)))$',
);
const SIGMOID_GATING = 2;

export interface GgufSettings {
  family: Family;
  settings: StrictSettings;
  rotary(weights: Weights, choice: RotaryChoice, tokens: number): Promise<Rotary>;
}

export function ggufSettings(metadata: Metadata): GgufSettings {
  const name = ggufArchitecture(metadata);
  const { family, config } = configOfGguf(metadata);
  if (!family) fail('unsupported', `The probe does not know the architecture ${name}.`);
  const own = new StrictSettings(hyperparametersIn(metadata), { ...FOR_PROBE, subject: (key) => `"${name}.${key}"` });
  const known = new Set(Object.values(GGUF_KEYS));
  for (const key of Object.keys(own.config))
    if (!known.has(key) && !OTHER_KEYS.test(key)) own.refuse(key, 'a model without it');
  own.oneOf('attention.causal', [true]);
  if (name === 'deepseek2') own.oneOf('expert_gating_func', [SIGMOID_GATING], 1);

  // Of these families, llama.cpp gives only Gemma and gpt-oss a window.
  if (!/^(gemma3|gpt-oss)$/.test(name) || config.sliding_window === 0) config.sliding_window = null;
  config.routed_scaling_factor ||= 1;
  if (name === 'qwen3moe') config.norm_topk_prob = true;
  const wording = { ...FOR_PROBE, subject: (key: string) => `"${name}.${GGUF_KEYS[key] ?? key}"` };
  const stated = new StrictSettings(new Settings(config), wording);
  const settings =
    name === 'gemma3' ? stated.over({ ...config, query_pre_attn_scalar: gemmaQueryScalar(stated) }) : stated;
  const interleaved = reordersRows(metadata) || name === 'deepseek2';
  return {
    family,
    settings,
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
  // DeepSeek has YaRN's gain in the scores, and not in the rotated values alone.
  const weight = own.value('rope.scaling.yarn_log_multiplier')
    ? 10 * own.positive('rope.scaling.yarn_log_multiplier')
    : 0;
  return {
    frequencies: frequenciesOf(base, dimensions, (pair) => scaled(pair) * (divisors?.[pair] ?? 1)),
    gain: own.positive('rope.scaling.attn_factor', 1) * (type === 'yarn' && weight === 0 ? yarnGain(factor) : 1),
    scoreGain: yarnGain(factor, weight) ** 2,
  };
}
