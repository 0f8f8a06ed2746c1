// A vector of float32 values for each token, and the plain arithmetic on them.
import type { Activation } from '../architectures/computation';

export interface Activations {
  tokens: number;
  width: number;
  /** Token by token. */
  values: Float32Array;
}

export function zeros(tokens: number, width: number): Activations {
  return { tokens, width, values: new Float32Array(tokens * width) };
}

export function rowOf({ width, values }: Activations, token: number): Float32Array {
  return values.subarray(token * width, (token + 1) * width);
}

export function rowsOf(from: Activations, tokens: number[]): Activations {
  const out = zeros(tokens.length, from.width);
  for (const [at, token] of tokens.entries()) rowOf(out, at).set(rowOf(from, token));
  return out;
}

/** Cuts each group of columns, such as a head, into parts of these widths. Gives each part of all the groups together. */
export function split({ tokens, width, values }: Activations, ...widths: number[]): Activations[] {
  const group = widths.reduce((sum, own) => sum + own);
  let offset = 0;
  return widths.map((own) => {
    const out = zeros(tokens, (width / group) * own);
    for (let from = offset, to = 0; to < out.values.length; from += group)
      for (let at = 0; at < own; at++) out.values[to++] = values[from + at];
    offset += own;
    return out;
  });
}

/** In place. A single row of `other` is added to every token. */
export function add({ values }: Activations, other: Float32Array): void {
  for (let start = 0; start < values.length; start += other.length)
    for (let at = 0; at < other.length; at++) values[start + at] += other[at];
}

export function sigmoid(x: number): number {
  return 1 / (1 + Math.exp(-x));
}

export function silu(x: number): number {
  return x / (1 + Math.exp(-x));
}

function tanhGelu(x: number): number {
  return x * sigmoid(2 * Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x));
}

/** x times the normal distribution, by a series whose terms all have one sign. Past 6, float32 cannot tell it from ReLU. */
function gelu(x: number): number {
  if (!(Math.abs(x) < 6)) return Math.max(x, 0);
  let sum = x;
  for (let term = x, odd = 3; Math.abs(term) > 1e-12 * Math.abs(sum); odd += 2) sum += term *= (x * x) / odd;
  return x * (0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI));
}

export const ACTIVATE: Record<Activation, (x: number) => number> = {
  silu,
  swish: silu,
  gelu,
  gelu_new: tanhGelu,
  gelu_fast: tanhGelu,
  gelu_pytorch_tanh: tanhGelu,
  relu: (x) => Math.max(x, 0),
};
