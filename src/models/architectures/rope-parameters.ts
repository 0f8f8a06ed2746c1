// The parameters of rotary positions, from either release's spelling of them in config.json.
import { objectOf } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import type { StrictSettings } from './strict-settings';

/** Transformers 5 has them all in one object, and Gemma one such for each type of layer. */
export function ropeParameters(
  settings: StrictSettings,
  layerType?: 'full_attention' | 'sliding_attention',
): StrictSettings {
  const [all, scaling] = [objectOf(settings.value('rope_parameters')), objectOf(settings.value('rope_scaling'))];
  const isLocal = layerType === 'sliding_attention';
  // Where a config has both, Transformers takes the older spelling in place of the newer. Only Gemma joins them.
  const whole = Object.keys(scaling).length > 0 ? scaling : all;
  const own = layerType ? { ...objectOf(all[layerType]), ...(!isLocal && scaling) } : whole;
  const outer = (key: string): Metadata[string] => settings.value(key) ?? null;
  return settings.over({
    rope_theta: outer(isLocal ? 'rope_local_base_freq' : 'rope_theta'),
    partial_rotary_factor: outer('partial_rotary_factor'),
    ...own,
    rope_type: own.rope_type ?? own.type ?? 'default',
    original_max_position_embeddings:
      outer('original_max_position_embeddings') ??
      own.original_max_position_embeddings ??
      outer('max_position_embeddings'),
  });
}

/** Slow frequencies are divided by the factor, quick ones stay, and those between are blended. */
export function llama3Divisors(rope: StrictSettings, dimensions: number): number[] {
  const [base, factor] = [rope.positive('rope_theta'), rope.positive('factor')];
  const [low, high] = [rope.positive('low_freq_factor'), rope.positive('high_freq_factor')];
  const original = rope.count('original_max_position_embeddings');
  return Array.from({ length: dimensions / 2 }, (_, index) => {
    const turns = original / (2 * Math.PI * base ** ((2 * index) / dimensions));
    const kept = turns <= low ? 0 : turns >= high ? 1 : (turns - low) / (high - low);
    return 1 / (kept + (1 - kept) / factor);
  });
}

/** By how much YaRN lengthens the queries and the keys. */
export function yarnGain(factor: number, weight = 1): number {
  return factor <= 1 ? 1 : 1 + 0.1 * weight * Math.log(factor);
}

/** The gain that a config with YaRN states or implies. Transformers takes an `mscale` of 0 to be absent. */
export function yarnAttentionFactor(rope: StrictSettings, factor: number): number {
  const implied =
    rope.value('mscale') && rope.value('mscale_all_dim')
      ? yarnGain(factor, rope.positive('mscale')) / yarnGain(factor, rope.positive('mscale_all_dim'))
      : yarnGain(factor);
  return rope.positive('attention_factor', implied);
}

/** The same for LongRoPE. */
export function longRopeAttentionFactor(rope: StrictSettings, factor: number): number {
  const original = rope.count('original_max_position_embeddings');
  return rope.positive('attention_factor', factor <= 1 ? 1 : Math.sqrt(1 + Math.log(factor) / Math.log(original)));
}

export function longRopeDivisors(
  rope: StrictSettings,
  key: 'long_factor' | 'short_factor',
  dimensions: number,
): number[] {
  const divisors = rope.list(key)?.filter((one) => typeof one === 'number') ?? [];
  return divisors.length === dimensions / 2 ? divisors : rope.refuse(key, `${dimensions / 2} numbers`);
}
