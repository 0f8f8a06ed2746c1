// A config.json as llama.cpp's keys. What it would compute differently is a loss, and what it could not load is refused.
import { indices } from '../../core/collections';
import { fail } from '../../core/model/problem';
import { grouped } from '../../core/text/humanize';
import { float32, text, uint32, type Key, type Keys } from '../../formats/gguf/keys';
import { attentionSizes } from '../../models/architectures/blocks';
import { gemmaQueryScalar } from '../../models/architectures/gguf';
import type { FullArchitecture } from '../../models/architectures/hugging-face';
import { StrictSettings, type Wording } from '../../models/architectures/strict-settings';
import type { Notes } from '../notes';
import { ropeOf } from './rope';

/** Of Mistral and Qwen, where the config does not have the key at all. */
const USUAL_WINDOW = 4096;

/** A setting that changes the model's output is never guessed. */
const FOR_GGUF: Wording = { user: 'llama.cpp', subject: (key) => `In config.json, "${key}"` };

type OwnKeys = (settings: StrictSettings, notes: Notes, architecture: FullArchitecture) => Record<string, Key>;

/** What each family that can be written has besides the common keys, by its `model_type`. */
export const WRITTEN_FAMILIES: Record<string, OwnKeys | undefined> = {
  llama: () => ({}),
  mistral: (settings, notes) => withoutWindow(settings, notes, USUAL_WINDOW),
  mixtral: (settings, notes) => ({ ...withoutWindow(settings, notes), ...experts(settings) }),
  qwen2: qwen,
  qwen3: qwen,
  qwen3_moe(settings, notes, architecture) {
    if (architecture.tensors().some(({ name }) => name.endsWith('mlp.up_proj.weight')))
      fail('unsupported', "llama.cpp's Qwen 3 MoE has experts in every layer, and this model has dense layers too.");
    if (!settings.isOn('norm_topk_prob'))
      differs(notes, 'llama.cpp always normalizes the weights of the chosen experts, and "norm_topk_prob" is off');
    if (settings.isOn('use_sliding_window')) withoutWindow(settings, notes, USUAL_WINDOW);
    return { ...experts(settings), expert_feed_forward_length: uint32(settings.count('moe_intermediate_size')) };
  },
  phi3: (settings, notes) => ({ ...withoutWindow(settings, notes), 'attention.sliding_window': uint32(0) }),
  gemma3_text: gemma,
};

/** `tables` are small tensors that follow from the config. */
export function hyperparameters(
  architecture: FullArchitecture,
  notes: Notes,
): { keys: Keys; tables: Record<string, number[]> } {
  const { family } = architecture;
  const settings = new StrictSettings(architecture.settings, FOR_GGUF);
  const size = (key: string, otherwise?: number): Key => uint32(settings.count(key, otherwise));
  const heads = settings.count('num_attention_heads');
  const headSize = settings.count('head_dim', attentionSizes(settings).head);
  if (settings.isOn('attention_bias') && /^(qwen3|gemma)/.test(family.gguf))
    settings.refuse('attention_bias', `false for ${family.title}`);
  if (/^(qwen2|phi3)$/.test(family.gguf) && heads * headSize !== settings.count('hidden_size'))
    settings
      .over({ head_dim: headSize })
      .refuse('head_dim', `heads that together are as wide as "hidden_size" for ${family.title}`);
  const [key, activation] =
    family.gguf === 'gemma3'
      ? ['hidden_activation', /^gelu_(pytorch_tanh|new|fast)$/]
      : ['hidden_act', /^(silu|swish)$/];
  if (settings.text(key) && !activation.test(settings.text(key)))
    differs(notes, `llama.cpp's ${family.title} has its usual activation, and "${key}" is ${settings.text(key)}`);

  const rope = ropeOf({ architecture: family.gguf, settings, headSize }, notes);
  const own: Record<string, Key> = {
    vocab_size: size('vocab_size'),
    block_count: size('num_hidden_layers'),
    context_length: size('max_position_embeddings'),
    embedding_length: size('hidden_size'),
    feed_forward_length: size('intermediate_size'),
    'attention.head_count': uint32(heads),
    'attention.head_count_kv': size('num_key_value_heads', heads),
    'attention.key_length': uint32(headSize),
    'attention.value_length': uint32(headSize),
    'attention.layer_norm_rms_epsilon': float32(settings.positive('rms_norm_eps')),
    ...rope.keys,
    ...WRITTEN_FAMILIES[family.type]?.(settings, notes, architecture),
  };
  const keys: Keys = new Map([
    ['general.architecture', text(family.gguf)],
    ['general.type', text('model')],
  ]);
  for (const [name, value] of Object.entries(own)) keys.set(`${family.gguf}.${name}`, value);
  return { keys, tables: rope.tables ?? {} };
}

function differs(notes: Notes, reason: string): void {
  notes.add('loss', `${reason}. Its output will differ for every text.`);
}

function experts(settings: StrictSettings): Record<string, Key> {
  return {
    expert_count: uint32(settings.count('num_local_experts')),
    expert_used_count: uint32(settings.count('num_experts_per_tok')),
  };
}

function withoutWindow(settings: StrictSettings, notes: Notes, unstated = NaN): Record<string, Key> {
  const window = settings.value('sliding_window') === undefined ? unstated : settings.size('sliding_window');
  if (window < settings.count('max_position_embeddings'))
    notes.add(
      'loss',
      `llama.cpp ignores this model's sliding window, so its output will differ past ${grouped(window)} tokens.`,
    );
  return {};
}

function qwen(settings: StrictSettings, notes: Notes): Record<string, Key> {
  const slides =
    settings.list('layer_types')?.includes('sliding_attention') ??
    settings.size('max_window_layers', 28) < settings.count('num_hidden_layers');
  return settings.isOn('use_sliding_window') && slides ? withoutWindow(settings, notes, USUAL_WINDOW) : {};
}

function gemma(settings: StrictSettings, notes: Notes, { head }: FullArchitecture): Record<string, Key> {
  const layers = settings.count('num_hidden_layers');
  const stated = settings.list('layer_types');
  const typesWith = (period: number): string =>
    JSON.stringify(indices(layers).map((layer) => ((layer + 1) % period > 0 ? 'sliding_attention' : 'full_attention')));
  const period = stated
    ? [6, ...indices(layers + 1).map((at) => at + 1)].find((one) => typesWith(one) === JSON.stringify(stated))
    : settings.count('sliding_window_pattern', 6);
  if (period === undefined) return settings.refuse('layer_types', 'its full layers at even intervals');

  const assumed = gemmaQueryScalar(settings);
  const scalar = settings.positive('query_pre_attn_scalar');
  if (scalar !== assumed)
    differs(notes, `llama.cpp takes "query_pre_attn_scalar" to be ${assumed}, and it is ${scalar}`);
  if (settings.isOn('use_bidirectional_attention'))
    differs(notes, "llama.cpp's Gemma 3 attends only to earlier tokens, and this one to all");
  // With a vision tower, Transformers does not cap the logits.
  const isCapped = settings.value('final_logit_softcapping') && head === 'lm_head.weight';
  return {
    'attention.sliding_window': uint32(settings.count('sliding_window')),
    ...(period !== 6 && { 'attention.sliding_window_pattern': uint32(period) }),
    ...(isCapped && { final_logit_softcapping: float32(settings.positive('final_logit_softcapping')) }),
  };
}
