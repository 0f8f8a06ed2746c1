// Megatron-LM and Megatron-Bridge. https://github.com/NVIDIA/Megatron-LM/tree/main/megatron/core/transformer
import { indices } from '../../core/collections';
import type { Shape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { attentionSizes } from '../architectures/blocks';
import { Settings } from '../architectures/settings';
import type { Operation } from '../recipes/recipe';
import { ALL_SETTINGS, EMBEDDING, HEAD, LLAMA3_SCALING, projectionName, rangeOf, ROPE_BASE } from './layout';
import { routerName, unrecordedKey, withoutUndefined } from './layout';
import type { TensorPart, TrainingLayout, Unrecorded } from './layout';
import { unrecognizedSettings } from './megatron-settings';

const WORD_EMBEDDINGS = /^(model\.)?embedding\.word_embeddings\.weight$/;
const TRAINING_STATE =
  /_extra_state|^mp_rank_|^(chained_\d+\.)?(optimizer|opt_param_scheduler|rng_state|rerun_state_machine)/;
const IN_LAYER = /^decoder\.layers\.(\d+)\.(.+?)\.(layer_norm_weight|weight|bias)(\d*)$/;
const FC = /^mlp\.(?:(experts\.experts\.)|experts\.(?:local_experts\.(\d+)\.)?)?linear_fc([12])$/;

const PLAIN: Partial<Record<string, string>> = {
  input_layernorm: 'input_layernorm',
  pre_mlp_layernorm: 'post_attention_layernorm',
  'self_attention.q_layernorm': 'self_attn.q_norm',
  'self_attention.k_layernorm': 'self_attn.k_norm',
  'self_attention.linear_proj': 'self_attn.o_proj',
};
/** Transformer Engine keeps a norm in the layer that follows it. */
const FUSED_NORMS: Partial<Record<string, string>> = {
  'self_attention.linear_qkv': 'input_layernorm',
  'mlp.linear_fc1': 'post_attention_layernorm',
};

export function isMegatronLayout(tensors: Tensor[]): boolean {
  return (
    tensors.some(({ name }) => WORD_EMBEDDINGS.test(name)) && tensors.some(({ name }) => name.includes('.linear_'))
  );
}

/** `args` are the run's, or the `model` of Megatron-Bridge's run_config.yaml. Undefined if neither was found. */
export function megatronLayout(args: Metadata | undefined, isBridge: boolean, tensors: Tensor[]): TrainingLayout {
  const paddedRows = tensors.find(({ name }) => WORD_EMBEDDINGS.test(name))?.shape[0];
  const layout = { title: isBridge ? 'Megatron-Bridge' : 'Megatron', paddedRows, partsOf };
  if (!args)
    return {
      ...layout,
      recorded: {},
      likely: {},
      unrecorded: [ALL_SETTINGS],
      unsupported: [],
      unknown: [],
    };
  const from = new Settings(args);
  const stated = (...keys: string[]): Metadata[string] | undefined =>
    keys.map((key) => args[key] ?? undefined).find((value) => value !== undefined);
  const experts = stated('num_experts', 'num_moe_experts');
  const type = modelType(from, Boolean(experts));
  const expertWidth = stated('moe_ffn_hidden_size', 'ffn_hidden_size');
  const isScaled = from.isOn('use_rope_scaling') || from.isOn('rope_scaling');
  const stop = from.part('generation_config', {}).part('config_dict', {});
  const { unsupported, unknown } = unrecognizedSettings(args);
  const activation = from.part('activation_func', {}).text('_target_');
  if (!from.isOn('swiglu') && !(from.isOn('gated_linear_unit') && activation.endsWith('.silu')))
    unsupported.push('an activation other than SwiGLU');
  if (type === 'mixtral' && from.isOn('moe_router_pre_softmax')) unsupported.push('moe_router_pre_softmax: true');

  const recorded = withoutUndefined({
    hidden_size: stated('hidden_size'),
    intermediate_size: type === 'mixtral' ? expertWidth : stated('ffn_hidden_size'),
    num_hidden_layers: stated('num_layers'),
    num_attention_heads: stated('num_attention_heads'),
    num_key_value_heads: stated(
      isBridge || from.isOn('group_query_attention') ? 'num_query_groups' : '',
      'num_attention_heads',
    ),
    head_dim: stated('kv_channels'),
    vocab_size: stated('vocab_size'),
    hidden_act: 'silu',
    rms_norm_eps: stated('norm_epsilon', 'layernorm_epsilon'),
    rope_theta: stated('rotary_base'),
    rope_scaling: isScaled ? withoutUndefined({ factor: stated('rope_scaling_factor') }) : null,
    tie_word_embeddings: isBridge
      ? from.isOn('share_embeddings_and_output_weights')
      : !from.isOn('untie_embeddings_and_output_weights'),
    ...(from.isOn('add_bias_linear') && { attention_bias: true, mlp_bias: true }),
    ...(experts ? { num_local_experts: experts, num_experts_per_tok: stated('moe_router_topk') } : {}),
    ...(type === 'qwen3_moe' && {
      moe_intermediate_size: expertWidth,
      norm_topk_prob: !from.isOn('moe_router_pre_softmax'),
      decoder_sparse_step: 1,
      mlp_only_layers: denseLayers(from),
    }),
  });

  const unrecorded: Unrecorded[] = [];
  if (!('vocab_size' in recorded))
    unrecorded.push(unrecordedKey('the size of the vocabulary without its padding', 'vocab_size'));
  if (!('rope_theta' in recorded)) unrecorded.push(ROPE_BASE);
  if (isScaled) unrecorded.push(LLAMA3_SCALING);
  const likely = withoutUndefined({
    model_type: type,
    // Megatron-Bridge's own figure may be only its class's default.
    max_position_embeddings: stated(isBridge ? 'seq_length' : 'max_position_embeddings'),
    ...Object.fromEntries(['bos', 'eos', 'pad'].map((token) => [`${token}_token_id`, stop.value(`${token}_token_id`)])),
  });
  return { ...layout, recorded, likely, unrecorded, unsupported, unknown };
}

function modelType(args: Settings, hasExperts: boolean): string {
  if (args.isOn('qk_layernorm')) return hasExperts ? 'qwen3_moe' : 'qwen3';
  if (args.isOn('add_qkv_bias') && !args.isOn('add_bias_linear')) return 'qwen2';
  return hasExperts ? 'mixtral' : 'llama';
}

/** A list has 0 for each dense layer. A number N gives experts to every Nth, from the first on. */
function denseLayers(args: Settings): number[] {
  const [listed, every] = [args.list('moe_layer_freq'), args.size('moe_layer_freq', 1)];
  return indices(args.size('num_layers', 0) || 0).filter((layer) => (listed ? listed[layer] === 0 : layer % every > 0));
}

function partsOf({ name: stored, shape, slices }: Tensor, settings: Settings): TensorPart[] | undefined {
  if (TRAINING_STATE.test(stored)) return [];
  const name = stored.replace(/^model\./, '');
  const outer = { 'embedding.word_embeddings.weight': EMBEDDING, 'output_layer.weight': HEAD }[name];
  // The vocabulary is padded at its end.
  const rows = Math.min(shape[0], settings.size('vocab_size', shape[0]));
  if (outer) return [{ name: outer, operations: rows < shape[0] ? [rangeOf(shape, 0, 0, rows)] : [] }];
  if (name === 'decoder.final_layernorm.weight') return [{ name: 'model.norm.weight', operations: [] }];

  const [, layer, module = '', kind, number] = IN_LAYER.exec(name) ?? [];
  const part = (own: string, operations: Operation[] = []): TensorPart => ({
    name: `model.layers.${layer}.${own}.${kind === 'bias' ? 'bias' : 'weight'}`,
    operations,
  });
  const plain = kind === 'layer_norm_weight' ? FUSED_NORMS[module] : PLAIN[module];
  if (plain) return [part(plain)];
  if (kind === 'layer_norm_weight') return undefined;
  if (module === 'mlp.router') return [part(routerName(settings))];
  if (module === 'self_attention.linear_qkv') {
    const { head, queries, keys } = attentionSizes(settings);
    const groups = keys / head;
    const runs = inBlocks(shape, groups, [queries / groups, head, head]);
    return runs?.map((operations, at) => part(`self_attn.${'qkv'[at]}_proj`, operations));
  }

  const [, stack, local, fc] = (FC.exec(module) ?? []) as (string | undefined)[];
  if (fc === undefined) return undefined;
  const projections = (own: Shape, expert: number | undefined, before: Operation[]): TensorPart[] => {
    if (fc === '2') return [part(projectionName('down', settings, expert), before)];
    // In a rank's own file, its share of the gate comes before its share of the up projection.
    const blocks = slices.some(({ rank }) => rank !== undefined) ? slices.length : 1;
    const width = own[0] / blocks / 2;
    return (inBlocks(own, blocks, [width, width]) ?? []).map((operations, at) =>
      part(projectionName(at === 0 ? 'gate' : 'up', settings, expert), [...before, ...operations]),
    );
  };
  if (stack)
    return indices(shape[0]).flatMap((index) => projections(shape.slice(1), index, [{ kind: 'index', index }]));
  const expert = local ?? (number || undefined);
  return projections(shape, expert === undefined ? undefined : Number(expert), []);
}

/** The rows are `blocks` blocks, each of which has runs of these lengths. Gives what gathers each run from all blocks. */
function inBlocks([rows]: Shape, blocks: number, lengths: number[]): Operation[][] | undefined {
  const starts = lengths.map((_, at) => lengths.slice(0, at).reduce((sum, length) => sum + length, 0));
  const perBlock = starts[starts.length - 1] + lengths[lengths.length - 1];
  if (blocks * perBlock !== rows || !lengths.every(Number.isInteger)) return undefined;
  return lengths.map((length, at): Operation[] => [
    { kind: 'gather-rows', block: perBlock, start: starts[at], length },
  ]);
}
