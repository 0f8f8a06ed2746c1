// Updates a model's config.json to match the tensors that are written.
import { editJson, isJsonObject } from '../codecs/text/json';
import { groupBy, sumOf } from '../core/collections';
import { volume } from '../core/model/box';
import type { Metadata } from '../core/model/metadata';
import type { OutputTensor } from '../formats/writer';
import type { Notes } from './notes';
import { FLOAT_TYPES } from '../models/recipes/cast';

/** Of Transformers, of MLX, and of early compressed-tensors. */
const QUANTIZATION_KEYS = ['quantization_config', 'quantization', 'compression_config'];
const DTYPE_KEYS = ['dtype', 'torch_dtype'];

/** What a conversion did that the config must reflect. */
export interface ConfigChanges {
  /** The tensors that are written, if the types of any were changed. */
  retyped?: OutputTensor[];
  /** The type that a cast asked for. */
  cast?: string;
  /** No quantized weight is left. */
  dequantized: boolean;
  /** Other keys, with their new values. */
  settings: Metadata;
}

export function rewriteConfig(text: string, path: string, changes: ConfigChanges, notes: Notes): string {
  const { retyped = [], cast, dequantized, settings } = changes;
  const floats = groupBy(
    retyped.filter(({ dtype }) => FLOAT_TYPES.some((type) => type === dtype)),
    ({ dtype }): unknown => dtype,
  );
  const sizeOf = (tensors: OutputTensor[]): number => sumOf(tensors, ({ shape }) => volume(shape));
  const commonest = [...floats.values()].sort((a, b) => sizeOf(b) - sizeOf(a)).at(0)?.[0].dtype;

  return editJson(text, path, (config) => {
    const set = (part: Metadata, key: string, value: Metadata[string]): void => {
      part[key] = value;
      notes.add('change', `In config.json, "${key}" becomes ${JSON.stringify(value)}.`);
    };
    // A model of several parts has a config for each, such as `text_config`.
    const inner = Object.entries(config).filter(([key]) => key.endsWith('_config') && !QUANTIZATION_KEYS.includes(key));
    for (const part of [config, ...inner.map(([, value]) => value).filter(isJsonObject)]) {
      for (const key of dequantized ? QUANTIZATION_KEYS.filter((name) => part[name]) : []) {
        delete part[key];
        notes.add('change', `In config.json, "${key}" is removed: no weight is quantized any more.`);
      }
      // A loader takes its type from the config, and the few tensors that a cast spared must not decide it.
      const isStale = (dtype: unknown): boolean => !floats.has(dtype) || (commonest === cast && dtype !== cast);
      for (const key of DTYPE_KEYS)
        if (commonest && typeof part[key] === 'string' && isStale(part[key])) set(part, key, commonest);
    }
    for (const [key, value] of Object.entries(settings)) {
      const { text_config: language } = config;
      const owners = [config, language].filter(isJsonObject).filter((part) => key in part);
      for (const part of owners.length > 0 ? owners : [config]) set(part, key, value);
    }
  });
}
