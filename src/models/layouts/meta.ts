// The names of Meta's own Llama code, which Mistral and torchtitan use too.
// https://github.com/meta-llama/llama-models/blob/main/models/llama3/model.py
import { indices } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { attentionSizes, type Projection } from '../architectures/blocks';
import { Settings } from '../architectures/settings';
import type { Operation } from '../recipes/recipe';
import { ALL_SETTINGS, EMBEDDING, HEAD, LLAMA3_SCALING, projectionName, ROPE_BASE } from './layout';
import { routerName, withoutUndefined, type TensorPart, type TrainingLayout, type Unrecorded } from './layout';

const TRAINING_STATE =
  /^(optimizer|lr_scheduler|dataloader|train_state)\.|(^|\.)(freqs|freqs_cis|rope_cache|tokens_per_expert)$/;
const OUTER: Partial<Record<string, string>> = {
  'tok_embeddings.weight': EMBEDDING,
  'norm.weight': 'model.norm.weight',
  'output.weight': HEAD,
  'lm_head.weight': HEAD,
};
const IN_LAYER: Partial<Record<string, string>> = {
  attention_norm: 'input_layernorm',
  ffn_norm: 'post_attention_layernorm',
  'attention.wq': 'self_attn.q_proj',
  'attention.wk': 'self_attn.k_proj',
  'attention.wv': 'self_attn.v_proj',
  'attention.wo': 'self_attn.o_proj',
  'attention.q_norm': 'self_attn.q_norm',
  'attention.k_norm': 'self_attn.k_norm',
};
const PROJECTIONS: Record<string, Projection> = { w1: 'gate', w2: 'down', w3: 'up' };
/** The last ones give the MLP's width, which the shapes show, or limit the reference code's cache. */
const PARAMS = new Set(
  `dim n_layers n_heads n_kv_heads head_dim norm_eps rope_theta use_scaled_rope vocab_size sliding_window moe tied_embeddings
   max_position_embeddings hidden_dim multiple_of ffn_dim_multiplier max_batch_size max_seq_len`.split(/\s+/),
);

function ownName(stored: string): string {
  return stored.replace(/^model\./, '').replace('.qkv_linear.', '.');
}

export function isMetaLayout(tensors: Tensor[]): boolean {
  const names = new Set(tensors.map(({ name }) => ownName(name)));
  return names.has('tok_embeddings.weight') && names.has('layers.0.attention.wq.weight');
}

/** `params` are those of params.json. torchtitan has none, and records no figure at all. */
export function metaLayout(params: Metadata | undefined, tensors: Tensor[]): TrainingLayout {
  const none = { recorded: {}, likely: {}, unsupported: [], unknown: [], partsOf };
  if (!params) return { ...none, title: 'torchtitan', unrecorded: [ALL_SETTINGS] };
  const from = new Settings(params);
  const rowsOf = (name: RegExp): number | undefined => tensors.find((one) => name.test(one.name))?.shape[0];
  const moe = from.part('moe', {});
  const isMistral = ['moe', 'hidden_dim', 'sliding_window'].some((key) => key in params);
  const isScaled = from.isOn('use_scaled_rope');
  const recorded = withoutUndefined({
    hidden_size: params.dim,
    intermediate_size: rowsOf(/\.w1\.weight$/),
    num_hidden_layers: params.n_layers,
    num_attention_heads: params.n_heads,
    num_key_value_heads: params.n_kv_heads ?? params.n_heads,
    head_dim: params.head_dim,
    vocab_size: rowsOf(/^tok_embeddings\./),
    hidden_act: 'silu',
    rms_norm_eps: params.norm_eps,
    // Mistral's code has a default of its own, which has changed over time.
    rope_theta: params.rope_theta ?? (isMistral ? undefined : 10000),
    rope_scaling: isScaled ? {} : null,
    tie_word_embeddings: rowsOf(/^output\./) === undefined,
    ...(isMistral && { sliding_window: params.sliding_window ?? null }),
    num_local_experts: moe.value('num_experts'),
    num_experts_per_tok: moe.value('num_experts_per_tok'),
  });
  const unrecorded: Unrecorded[] = [];
  if (isScaled) unrecorded.push(LLAMA3_SCALING);
  if (!('rope_theta' in recorded)) unrecorded.push(ROPE_BASE);
  if (!('rms_norm_eps' in recorded))
    unrecorded.push({ what: "the norms' epsilon", isIn: (config) => 'rms_norm_eps' in config });
  const unsupported = Object.entries(params)
    .filter(([key, value]) => value && (!PARAMS.has(key) || Array.isArray(value)))
    .map(([key, value]) => `${key}: ${JSON.stringify(value).slice(0, 60)}`);
  const likely = withoutUndefined({
    model_type: params.moe ? 'mixtral' : isMistral ? 'mistral' : 'llama',
    max_position_embeddings: params.max_position_embeddings,
  });
  return { ...none, title: isMistral ? 'Mistral' : 'Meta', recorded, likely, unrecorded, unsupported };
}

function partsOf({ name: stored, shape }: Tensor, settings: Settings): TensorPart[] | undefined {
  if (TRAINING_STATE.test(stored)) return [];
  const name = ownName(stored);
  if (OUTER[name]) return [{ name: OUTER[name], operations: [] }];
  const [, layer, module = ''] = /^layers\.(\d+)\.(.+?)(?:\.weight)?$/.exec(name) ?? [];
  const part = (own: string, operations: Operation[] = []): TensorPart => ({
    name: `model.layers.${layer}.${own}.weight`,
    operations,
  });
  if (IN_LAYER[module]) {
    // Qwen's code rotates the halves of a head, as Transformers does. Llama's rotates pairs of neighbours.
    const isInPairs = /^attention\.w[qk]$/.test(module) && !settings.text('model_type').startsWith('qwen');
    const { head } = attentionSizes(settings);
    if (isInPairs && shape[0] % head !== 0) return undefined;
    const order = indices(isInPairs ? head : 0).map((row) => (row < head / 2 ? 2 * row : 2 * row - head + 1));
    return [part(IN_LAYER[module], isInPairs ? [{ kind: 'reorder-rows', order }] : [])];
  }
  if (module === 'feed_forward.gate' || module === 'moe.router.gate') return [part(routerName(settings))];
  const [, expert, own] = (/^feed_forward\.(?:experts\.(\d+)\.)?(w[123])$/.exec(module) ?? []) as (
    string | undefined
  )[];
  if (own) return [part(projectionName(PROJECTIONS[own], settings, expert === undefined ? undefined : Number(expert)))];
  const stacked = /^moe\.experts\.(w[123])$/.exec(module)?.[1];
  if (!stacked) return undefined;
  return indices(shape[0]).map((index) =>
    part(projectionName(PROJECTIONS[stacked], settings, index), [{ kind: 'index', index }]),
  );
}
