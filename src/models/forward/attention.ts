// Causal attention by softmax, with queries, keys and values that are projected directly or through a latent vector.
import type { LatentAttention, SoftmaxAttention } from '../architectures/computation';
import { sigmoid, split, zeros, type Activations } from './activations';
import { hasWeight, project, type Layer } from './model';
import { normalized } from './norms';
import { rotate } from './rotary';

/** Transformers gives the latent norms this, whatever the config says. */
const LATENT_EPSILON = 1e-6;

type Heads = Pick<SoftmaxAttention, 'heads' | 'keyHeads' | 'scale' | 'window'>;

export async function softmaxAttention(
  layer: Layer,
  block: SoftmaxAttention,
  input: Activations,
): Promise<Activations> {
  const { heads, keyHeads, headSize } = block;
  const projected = hasWeight(layer, 'attn_qkv')
    ? split((await project(layer, input, 'attn_qkv'))[0], heads * headSize, keyHeads * headSize, keyHeads * headSize)
    : await project(layer, input, 'attn_q', 'attn_k', 'attn_v');
  let [queries, keys] = projected;
  let gates: Activations | undefined;
  if (block.gated) [queries, gates] = split(queries, headSize, headSize);
  if (hasWeight(layer, 'attn_q_norm')) {
    queries = await normalized(layer, 'attn_q_norm', queries);
    keys = await normalized(layer, 'attn_k_norm', keys);
  }
  if (block.rotary) {
    const rotary = await layer.model.rotary(block.rotary, input.tokens);
    for (const turned of [queries, keys]) rotate(turned, headSize, rotary);
  }
  const mixed = await attend(layer, block, queries, keys, projected[2]);
  if (gates) for (let at = 0; at < mixed.values.length; at++) mixed.values[at] *= sigmoid(gates.values[at]);
  return (await project(layer, mixed, 'attn_output'))[0];
}

export async function latentAttention(layer: Layer, block: LatentAttention, input: Activations): Promise<Activations> {
  const { heads, rank, plainSize, valueSize } = block;
  const turnedSize = block.rotary.headSize;
  const epsilon = layer.model.loader === 'Transformers' ? LATENT_EPSILON : undefined;
  const isDirect = hasWeight(layer, 'attn_q');
  const [first, compressed] = await project(layer, input, isDirect ? 'attn_q' : 'attn_q_a', 'attn_kv_a_mqa');
  const [queries] = isDirect
    ? [first]
    : await project(layer, await normalized(layer, 'attn_q_a_norm', first, epsilon), 'attn_q_b');
  const [latent, turnedKeys] = split(compressed, rank, turnedSize);
  const [expanded] = await project(layer, await normalized(layer, 'attn_kv_a_norm', latent, epsilon), 'attn_kv_b');
  const [plainKeys, values] = split(expanded, plainSize, valueSize);
  const [plainQueries, turnedQueries] = split(queries, plainSize, turnedSize);
  const rotary = await layer.model.rotary(block.rotary, input.tokens);
  for (const turned of [turnedQueries, turnedKeys]) rotate(turned, turnedSize, rotary);

  /** All heads share one turned key. */
  const joined = (plain: Activations, turned: Activations): Activations => {
    const out = zeros(input.tokens, queries.width);
    for (let head = 0; head < input.tokens * heads; head++) {
      const [to, from] = [head * (plainSize + turnedSize), turned === turnedKeys ? Math.floor(head / heads) : head];
      out.values.set(plain.values.subarray(head * plainSize, (head + 1) * plainSize), to);
      out.values.set(turned.values.subarray(from * turnedSize, (from + 1) * turnedSize), to + plainSize);
    }
    return out;
  };
  const all = { heads, keyHeads: heads, scale: rotary.scoreGain / Math.sqrt(plainSize + turnedSize), window: Infinity };
  const mixed = await attend(layer, all, joined(plainQueries, turnedQueries), joined(plainKeys, turnedKeys), values);
  return (await project(layer, mixed, 'attn_output'))[0];
}

async function attend(
  layer: Layer,
  { heads, keyHeads, scale, window }: Heads,
  queries: Activations,
  keys: Activations,
  values: Activations,
): Promise<Activations> {
  const { model, prefix } = layer;
  // A sink is a score that takes its share of the attention, and has no value.
  const sinks = hasWeight(layer, 'attn_sinks') ? await model.weights.values(`${prefix}attn_sinks.weight`) : undefined;
  const [keySize, valueSize] = [keys.width / keyHeads, values.width / keyHeads];
  const out = zeros(queries.tokens, heads * valueSize);
  const shares = new Float64Array(queries.tokens);
  for (let head = 0; head < heads; head++) {
    const keyHead = Math.floor((head * keyHeads) / heads);
    for (let token = 0; token < queries.tokens; token++) {
      const first = Math.max(0, token + 1 - window);
      const seen = shares.subarray(0, token + 1 - first);
      const query = queries.values.subarray((token * heads + head) * keySize).subarray(0, keySize);
      score(seen, query, keys.values.subarray(first * keys.width + keyHead * keySize), keys.width);
      soften(seen, scale, sinks?.[head] ?? -Infinity);
      const mixed = out.values.subarray((token * heads + head) * valueSize).subarray(0, valueSize);
      mix(mixed, seen, values.values.subarray(first * values.width + keyHead * valueSize), values.width);
    }
    await model.pause();
  }
  return out;
}

function score(scores: Float64Array, query: Float32Array, keys: Float32Array, stride: number): void {
  for (let token = 0; token < scores.length; token++) {
    let sum = 0;
    for (let at = 0, from = token * stride; at < query.length; at++) sum += query[at] * keys[from + at];
    scores[token] = sum;
  }
}

/** Softmax, in place. */
export function soften(scores: Float64Array, scale = 1, sink = -Infinity): void {
  let top = sink;
  for (let at = 0; at < scores.length; at++) top = Math.max(top, scores[at] * scale);
  let sum = Math.exp(sink - top);
  for (let at = 0; at < scores.length; at++) sum += scores[at] = Math.exp(scores[at] * scale - top);
  for (let at = 0; at < scores.length; at++) scores[at] /= sum;
}

function mix(out: Float32Array, shares: Float64Array, values: Float32Array, stride: number): void {
  for (let at = 0; at < out.length; at++) {
    let sum = 0;
    for (let token = 0, from = at; token < shares.length; token++, from += stride) sum += shares[token] * values[from];
    out[at] = sum;
  }
}
