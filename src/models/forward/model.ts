// What a pass asks of a model. Its weights go by GGUF's names, which are the same in every family.
import type { Computation, RotaryChoice } from '../architectures/computation';
import type { Activations } from './activations';

export interface Product {
  /** Such as `blk.0.attn_q`. It stands for that `.weight`, and that `.bias` if there is one. */
  name: string;
  expert?: number;
  /** Only these of the weight's rows. */
  rows?: [start: number, end: number];
  input: Activations;
}

export interface Weights {
  has(name: string): boolean;
  /** All the values of a small tensor. */
  values(name: string): Promise<Float32Array>;
  /** Some rows of a table. */
  rows(name: string, indices: number[]): Promise<Activations>;
  /** They are computed together, on every core. */
  multiply(products: Product[]): Promise<Activations[]>;
}

export interface Rotary {
  /** In radians a token, for each pair of a head's first values. */
  frequencies: number[];
  interleaved: boolean;
  /** Multiplies the values that are rotated. */
  gain: number;
  /** Multiplies the scores, in latent attention. */
  scoreGain: number;
}

export interface Model {
  layers: number;
  computation: Computation;
  weights: Weights;
  /** Whose arithmetic it follows, where the two differ. */
  loader: 'Transformers' | 'llama.cpp';
  /** Some types of scaling depend on the length of the text. */
  rotary(choice: RotaryChoice, tokens: number): Promise<Rotary>;
  /** Awaited within long loops, so that the pass can be cancelled. */
  pause(): Promise<void>;
}

/** One layer, in which names are relative to its block. */
export interface Layer {
  model: Model;
  /** Such as `blk.0.`. */
  prefix: string;
}

/** The products of one input with several of a layer's weights. */
export function project({ model, prefix }: Layer, input: Activations, ...names: string[]): Promise<Activations[]> {
  return model.weights.multiply(names.map((name) => ({ name: prefix + name, input })));
}

export function hasWeight({ model, prefix }: Layer, name: string): boolean {
  return model.weights.has(`${prefix}${name}.weight`);
}
