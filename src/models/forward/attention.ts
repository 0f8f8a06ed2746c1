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
    for (const rotated of [queries, keys]) rotate(rotated, headSize, rotary);
  }
  const mixed = await attend(layer, block, queries, keys, projected[2]);
  if (gates) for (let at = 0; at < mixed.values.length; at++) mixed.values[at] *= sigmoid(gates.values[at]);
  return (await project(layer, mixed, 'attn_output'))[0];
}

export async function latentAttention(layer: Layer, block: LatentAttention, input: Activations): Promise<Activations> {
  const { heads, rank, nopeSize, valueSize } = block;
  const ropeSize = block.rotary.headSize;
  const epsilon = layer.model.loader === 'Transformers' ? LATENT_EPSILON : undefined;
  const isDirect = hasWeight(layer, 'attn_q');
  const [first, compressed] = await project(layer, input, isDirect ? 'attn_q' : 'attn_q_a', 'attn_kv_a_mqa');
  const [queries] = isDirect
    ? [first]
    : await project(layer, await normalized(layer, 'attn_q_a_norm', first, epsilon), 'attn_q_b');
  const [latent, ropeKeys] = split(compressed, rank, ropeSize);
  const [expanded] = await project(layer, await normalized(layer, 'attn_kv_a_norm', latent, epsilon), 'attn_kv_b');
  const [nopeKeys, values] = split(expanded, nopeSize, valueSize);
  const [nopeQueries, ropeQueries] = split(queries, nopeSize, ropeSize);
  const rotary = await layer.model.rotary(block.rotary, input.tokens);
  for (const rotated of [ropeQueries, ropeKeys]) rotate(rotated, ropeSize, rotary);

  /** All heads share one key with a position. */
  const joined = (nope: Activations, rotated: Activations): Activations => {
    const out = zeros(input.tokens, queries.width);
    for (let head = 0; head < input.tokens * heads; head++) {
      const [to, from] = [head * (nopeSize + ropeSize), rotated === ropeKeys ? Math.floor(head / heads) : head];
      out.values.set(nope.values.subarray(head * nopeSize, (head + 1) * nopeSize), to);
      out.values.set(rotated.values.subarray(from * ropeSize, (from + 1) * ropeSize), to + nopeSize);
    }
    return out;
  };
  const all = { heads, keyHeads: heads, scale: rotary.scoreGain / Math.sqrt(nopeSize + ropeSize), window: Infinity };
  const mixed = await attend(layer, all, joined(nopeQueries, ropeQueries), joined(nopeKeys, ropeKeys), values);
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
  const [scores, query, mixed] = [queries.tokens, keySize, valueSize].map((size) => new Float64Array(size));
  for (let head = 0; head < heads; head++) {
    const keyHead = Math.floor((head * keyHeads) / heads);
    for (let token = 0; token < queries.tokens; token++) {
      const [first, own] = [Math.max(0, token + 1 - window), token * heads + head];
      const seen = scores.subarray(0, token + 1 - first);
      query.set(queries.values.subarray(own * keySize, (own + 1) * keySize));
      products(seen, query, keys.values.subarray(first * keys.width + keyHead * keySize), keys.width, 1);
      softmax(seen, scale, sinks?.[head] ?? -Infinity);
      products(mixed, seen, values.values.subarray(first * values.width + keyHead * valueSize), 1, values.width);
      out.values.set(mixed, own * valueSize);
    }
    await model.pause();
  }
  return out;
}

/** In place. */
export function softmax(scores: Float64Array, scale = 1, sink = -Infinity): void {
  let top = sink;
  for (let at = 0; at < scores.length; at++) top = Math.max(top, scores[at] * scale);
  let sum = Math.exp(sink - top);
  for (let at = 0; at < scores.length; at++) sum += scores[at] = Math.exp(scores[at] * scale - top);
  for (let at = 0; at < scores.length; at++) scores[at] /= sum;
}

/** Each value of `out` is the product of `vector` with a line of `matrix`. Four sums at a time keep the processor busy. */
function products(
  out: Float64Array,
  vector: Float64Array,
  matrix: Float32Array,
  lineStride: number,
  stride: number,
): void {
  const last = out.length - 1;
  for (let line = 0; line <= last; line += 4) {
    const [second, third, fourth] = [Math.min(line + 1, last), Math.min(line + 2, last), Math.min(line + 3, last)];
    let [a, b, c, d] = [0, 0, 0, 0];
    for (let at = 0, from = 0; at < vector.length; at++, from += stride) {
      const value = vector[at];
      a += value * matrix[from + line * lineStride];
      b += value * matrix[from + second * lineStride];
      c += value * matrix[from + third * lineStride];
      d += value * matrix[from + fourth * lineStride];
    }
    out[line] = a;
    out[second] = b;
    out[third] = c;
    out[fourth] = d;
  }
}
