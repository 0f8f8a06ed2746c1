// The parameters of rotary positions, from either release's spelling of them in config.json.
import { objectOf } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import { Settings } from './settings';

/** Transformers 5 has them all in one object, and Gemma one such for each type of layer. */
export function ropeParameters(
  settings: Pick<Settings, 'value'>,
  layerType?: 'full_attention' | 'sliding_attention',
): Settings {
  const [all, scaling] = [objectOf(settings.value('rope_parameters')), objectOf(settings.value('rope_scaling'))];
  const isLocal = layerType === 'sliding_attention';
  // Where a config has both, Transformers takes the older spelling in place of the newer. Only Gemma joins them.
  const whole = Object.keys(scaling).length > 0 ? scaling : all;
  const own = layerType ? { ...objectOf(all[layerType]), ...(!isLocal && scaling) } : whole;
  const outer = (key: string): Metadata[string] => settings.value(key) ?? null;
  return new Settings({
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
export function llama3Divisors(positive: (key: string) => number, dimensions: number): number[] {
  const [base, factor, low, high] = ['rope_theta', 'factor', 'low_freq_factor', 'high_freq_factor'].map(positive);
  return Array.from({ length: dimensions / 2 }, (_, index) => {
    const turns = positive('original_max_position_embeddings') / (2 * Math.PI * base ** ((2 * index) / dimensions));
    const kept = turns <= low ? 0 : turns >= high ? 1 : (turns - low) / (high - low);
    return 1 / (kept + (1 - kept) / factor);
  });
}

/** By how much YaRN lengthens the queries and the keys. */
export function yarnGain(factor: number, weight = 1): number {
  return factor <= 1 ? 1 : 1 + 0.1 * weight * Math.log(factor);
}

/** The same for LongRoPE. `original` is the length of the context before it was scaled. */
export function longRopeGain(factor: number, original: number): number {
  return factor <= 1 ? 1 : Math.sqrt(1 + Math.log(factor) / Math.log(original));
}
