import type { MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { Settings } from '../../models/architectures/settings';

/** A figure that changes the model's output is never guessed. `otherwise` is Transformers' own default. */
export function positive(settings: Settings, key: string, otherwise?: number): number {
  const value = settings.value(key) ?? otherwise;
  return typeof value === 'number' && value > 0 ? value : refuseSetting(key, value, 'a number above zero');
}

export function count(settings: Settings, key: string, otherwise?: number): number {
  const value = positive(settings, key, otherwise);
  return Number.isInteger(value) && value < 2 ** 32 ? value : refuseSetting(key, value, 'a whole number');
}

export function refuseSetting(key: string, value: MetadataValue | undefined, needed: string): never {
  const found = value === undefined ? 'missing' : JSON.stringify(value).slice(0, 80);
  return fail('unsupported', `In config.json, "${key}" is ${found}, and llama.cpp needs ${needed}.`);
}
