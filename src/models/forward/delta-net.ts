// Gated DeltaNet (https://arxiv.org/abs/2412.06464): each head keeps a matrix that maps keys to values, and corrects it at each token.
import type { DeltaNet } from '../architectures/computation';
import { rowOf, sigmoid, silu, split, zeros, type Activations } from './activations';
import { project, type Layer } from './model';
import { normalized } from './norms';

const LENGTH_EPSILON = 1e-6;

export async function deltaNet(layer: Layer, block: DeltaNet, input: Activations): Promise<Activations> {
  const { keyHeads, keySize, valueHeads, valueSize } = block;
  const { model, prefix } = layer;
  const [mixed, gates, steps, rates] = await project(layer, input, 'attn_qkv', 'attn_gate', 'ssm_alpha', 'ssm_beta');
  const convolved = convolve(mixed, await model.weights.values(`${prefix}ssm_conv1d.weight`));
  const [queries, keys, values] = split(convolved, keyHeads * keySize, keyHeads * keySize, valueHeads * valueSize);
  scaleToLength(queries, keySize, keySize ** -0.5);
  scaleToLength(keys, keySize, 1);
  const [decays, stepBiases] = [
    await model.weights.values(`${prefix}ssm_a`),
    await model.weights.values(`${prefix}ssm_dt.bias`),
  ];
  // GGUF stores -exp(A_log) in place of A_log, and its value heads cycle through the key heads.
  const isGguf = model.loader === 'llama.cpp';

  const out = zeros(input.tokens, values.width);
  for (let head = 0; head < valueHeads; head++) {
    const keyHead = isGguf ? head % keyHeads : Math.floor((head * keyHeads) / valueHeads);
    const decay = isGguf ? decays[head] : -Math.exp(decays[head]);
    const state = new Float32Array(valueSize * keySize);
    for (let token = 0; token < input.tokens; token++) {
      const [query, key] = [queries, keys].map((all) =>
        rowOf(all, token).subarray(keyHead * keySize, (keyHead + 1) * keySize),
      );
      const [value, result] = [values, out].map((all) =>
        rowOf(all, token).subarray(head * valueSize, (head + 1) * valueSize),
      );
      const retention = Math.exp(decay * softplus(rowOf(steps, token)[head] + stepBiases[head]));
      applyDeltaRule(state, { query, key, value, retention, rate: sigmoid(rowOf(rates, token)[head]) }, result);
    }
    await model.pause();
  }
  const gated = await normalized(layer, 'ssm_norm', out);
  for (let at = 0; at < gated.values.length; at++) gated.values[at] *= silu(gates.values[at]);
  return (await project(layer, gated, 'ssm_out'))[0];
}

interface Token {
  query: Float32Array;
  key: Float32Array;
  value: Float32Array;
  /** The share of the state that is kept. */
  retention: number;
  /** The share of the error that is corrected. */
  rate: number;
}

function applyDeltaRule(
  state: Float32Array,
  { query, key, value, retention, rate }: Token,
  result: Float32Array,
): void {
  for (let row = 0, start = 0; row < value.length; row++, start += key.length) {
    let [recalled, answer] = [0, 0];
    for (let at = 0; at < key.length; at++) recalled += state[start + at] * key[at];
    const change = (value[row] - retention * recalled) * rate;
    for (let at = 0; at < key.length; at++)
      answer += query[at] * (state[start + at] = retention * state[start + at] + change * key[at]);
    result[row] = answer;
  }
}

function softplus(x: number): number {
  return Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
}

/** Each channel over its last few tokens, and then SiLU. */
function convolve({ tokens, width, values }: Activations, kernels: Float32Array): Activations {
  const [out, taps] = [zeros(tokens, width), kernels.length / width];
  for (let token = 0; token < tokens; token++)
    for (let channel = 0; channel < width; channel++) {
      let sum = 0;
      for (let back = 0; back < taps && back <= token; back++)
        sum += kernels[(channel + 1) * taps - 1 - back] * values[(token - back) * width + channel];
      out.values[token * width + channel] = silu(sum);
    }
  return out;
}

function scaleToLength({ values }: Activations, size: number, length: number): void {
  for (let start = 0; start < values.length; start += size) {
    let squares = LENGTH_EPSILON;
    for (let at = start; at < start + size; at++) squares += values[at] * values[at];
    for (let at = start; at < start + size; at++) values[at] *= length / Math.sqrt(squares);
  }
}
