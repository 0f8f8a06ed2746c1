// A config in one spelling, whichever version of Transformers wrote it.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { configOfGguf } from '../architectures/gguf';
import { familyOf } from '../architectures/hugging-face';
import { Settings } from '../architectures/settings';

/** They say who saved it and how. The type is told by the tensors themselves. */
const STAMPS = /^(_.*|(torch_)?dtype|.*_version|unsloth_fixed|inference_mode)$/;
const KEPT = ['_class_name'];

/** What a key means when it is left out. Later versions write these, and earlier ones did not. */
const DEFAULTS: Metadata = {
  attention_bias: false,
  attention_dropout: 0,
  mlp_bias: false,
  output_attentions: false,
  output_hidden_states: false,
  partial_rotary_factor: 1,
  pretraining_tp: 1,
  return_dict: true,
  use_cache: true,
  do_sample: false,
  num_beams: 1,
  temperature: 1,
  top_k: 50,
  top_p: 1,
  repetition_penalty: 1,
};

/** PEFT writes these sets in another order each time. */
const SETS = /^(target_modules|modules_to_save|exclude_modules|eos_token_id)$/;

export function plainConfig(config: Metadata): Metadata {
  const defaults = { ...DEFAULTS, ...familyOf(config)?.defaults };
  const entries = Object.entries(withPlainRope(config)).flatMap(([key, value]): [string, MetadataValue][] => {
    if (STAMPS.test(key) && !KEPT.includes(key)) return [];
    if (SETS.test(key) && Array.isArray(value))
      return [[key, value.length === 1 && key === 'eos_token_id' ? value[0] : value.toSorted(bySpelling)]];
    if (key === 'layer_types' && Array.isArray(value) && value.every((type) => type === 'full_attention')) return [];
    return [[key, key.endsWith('_config') && isJsonObject(value) ? plainConfig(value) : value]];
  });
  const own = Object.fromEntries(entries.filter(([, value]) => value !== null));
  const heads = new Settings(own).size('num_attention_heads');
  const derived: Metadata = heads > 0 ? { num_key_value_heads: heads, head_dim: Number(own.hidden_size) / heads } : {};
  const implied = Object.entries({ ...derived, ...defaults }).filter(([, value]) => !Number.isNaN(value));
  return { ...Object.fromEntries(implied), ...own };
}

function bySpelling(a: MetadataValue, b: MetadataValue): number {
  return JSON.stringify(a).localeCompare(JSON.stringify(b));
}

/** Transformers 5 moved `rope_theta` and `rope_scaling` into `rope_parameters`, with one for each type of layer in Gemma. */
function withPlainRope({ rope_parameters: modern, rope_scaling: scaling, ...config }: Metadata): Metadata {
  const given = [modern, scaling].find(isJsonObject) ?? {};
  const { full_attention: full, sliding_attention: local } = given;
  const isByLayer =
    isJsonObject(full) && isJsonObject(local) && Object.keys(local).every((key) => /^rope_(theta|type)$/.test(key));
  const {
    rope_theta: theta,
    partial_rotary_factor: share,
    type,
    rope_type: kind = type,
    ...rest
  } = isByLayer ? full : given;
  const stated = {
    rope_theta: theta,
    partial_rotary_factor: share,
    rope_local_base_freq: isByLayer ? local.rope_theta : undefined,
    rope_scaling: kind === undefined || kind === 'default' ? rest : { rope_type: kind, ...rest },
  };
  return {
    ...config,
    ...Object.fromEntries(
      Object.entries(stated).flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const])),
    ),
  };
}

/** The keys of a config that llama.cpp's converter copies as they are. */
const COPIED_TO_GGUF = [
  'num_hidden_layers',
  'hidden_size',
  'max_position_embeddings',
  'num_attention_heads',
  'num_local_experts',
  'num_experts_per_tok',
  'rms_norm_eps',
  'layer_norm_epsilon',
  'rope_theta',
];

/** What a config and a GGUF both state, under the config's keys. GGUF holds real numbers as float32. */
export function sharedWithGguf(config: Metadata, metadata: Metadata): [Metadata, Metadata] {
  const plain = plainConfig(config);
  const own = new Settings(isJsonObject(plain.text_config) ? plain.text_config : plain);
  const stored = configOfGguf(metadata).config;
  const sides: [Metadata, Metadata] = [{}, {}];
  for (const key of COPIED_TO_GGUF) {
    const [value, other] = [own.value(key), stored[key]];
    if (typeof value !== 'number' || typeof other !== 'number' || Number.isNaN(other)) continue;
    sides[0][key] = value;
    sides[1][key] = Math.fround(value) === other ? value : other;
  }
  return sides;
}
