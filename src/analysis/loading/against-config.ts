// Holds the main shapes against config.json, for common families that are not described in full.
import { shapeText } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import { counted, grouped } from '../../core/text/humanize';
import type { TensorInfo } from '../findings/exemptions';
import { toFinding, type Finding } from '../findings/findings';
import { OTHER_MODEL } from './model';

/** Families in which the keys below mean just what they say. Others pad their vocabulary, or vary from layer to layer. */
const PLAIN_FAMILIES =
  /^(qwen2_moe|gemma2?|phi|olmo2?|granite|cohere|stablelm|deepseek_v2|gptj|gpt_neox|bert|roberta|xlm-roberta)$/;
const EMBEDDING = /(^|\.)(embed_tokens|embed_in|wte|word_embeddings|lm_head)\.weight$/;
const LAYER = /^(?:model\.|transformer\.|gpt_neox\.|(?:\w+\.)?encoder\.)?(?:layers?|h)\.(\d+)\./;

interface Size {
  names: RegExp;
  axis: number;
  /** The first that the config has counts. */
  keys: string[];
  /** The key counts attention heads, not values. */
  heads?: boolean;
}

const SIZES: Size[] = [
  { names: EMBEDDING, axis: 0, keys: ['vocab_size'] },
  { names: EMBEDDING, axis: 1, keys: ['hidden_size', 'n_embd'] },
  { names: /\.mlp\.down_proj\.weight$/, axis: 1, keys: ['intermediate_size'] },
  { names: /\.self_attn\.k_proj\.weight$/, axis: 0, keys: ['num_key_value_heads'], heads: true },
];

/** Layers are counted only if `complete` says that no file is missing. */
export function configFindings(tensors: readonly TensorInfo[], config: Metadata, complete: boolean): Finding[] {
  const family = typeof config.model_type === 'string' ? config.model_type : '';
  if (!PLAIN_FAMILIES.test(family)) return [];
  const found = new Map<number, Finding>();
  const add = (at: number, what: string, axis?: number): void => {
    if (found.has(at)) return;
    const observation = { kind: 'config-mismatch', severity: 'fault', what: `${what}. ${OTHER_MODEL}`, axis } as const;
    found.set(at, toFinding(tensors[at].name, observation));
  };
  for (const { names, axis, keys, heads } of SIZES) {
    const stated = statedIn(config, keys);
    const unit = heads ? statedIn(config, ['head_dim'])?.value : 1;
    if (!stated || unit === undefined) continue;
    const wanted = stated.value * unit;
    for (const [at, { name, shape }] of tensors.entries()) {
      if (shape.length !== 2 || shape[axis] === wanted || !names.test(name)) continue;
      const needs = counted(wanted, axis === 0 ? 'row' : 'column');
      add(at, `has shape ${shapeText(shape)}, but config.json has ${stated.text}, which needs ${needs}`, axis);
    }
  }

  const stated = statedIn(config, ['num_hidden_layers', 'n_layer']);
  const layers = tensors.map(({ name }) => Number(LAYER.exec(name)?.[1] ?? -1));
  const count = layers.reduce((max, layer) => Math.max(max, layer), -1) + 1;
  // DeepSeek's files end with a layer that predicts a further token.
  const extra = statedIn(config, ['num_nextn_predict_layers'])?.value ?? 0;
  if (stated && count > 0 && (count > stated.value + extra || (complete && count < stated.value)))
    add(layers.indexOf(count - 1), `is in the last of ${grouped(count)} layers, but config.json has ${stated.text}`);
  return [...found.values()];
}

function statedIn(config: Metadata, keys: string[]): { value: number; text: string } | undefined {
  const key = keys.find((each) => typeof config[each] === 'number');
  return key === undefined ? undefined : { value: Number(config[key]), text: `"${key}": ${Number(config[key])}` };
}
