// What a family computes, as a choice among the blocks of src/models/forward. Which biases, norms of heads, sinks and
// shared experts a layer has follows from its tensors.
import type { StrictSettings } from './strict-settings';

export interface Computation {
  norm: 'rms' | 'layer';
  epsilon: number;
  /** The outputs of the attention and of the MLP are normalized too. */
  normsOutputs?: boolean;
  embeddingScale?: number;
  /** The logits are brought within plus and minus this, by tanh. */
  logitCap?: number;
  attention(index: number): SoftmaxAttention | LatentAttention | DeltaNet;
  mlp: Mlp;
  /** For the layers that have experts. */
  routing?: Routing;
}

export interface RotaryChoice {
  headSize: number;
  /** Where each type of layer has its own parameters. */
  layerType?: 'full_attention' | 'sliding_attention';
  /** It obeys `partial_rotary_factor`. */
  mayBePartial?: boolean;
  /** Neighbouring values are rotated as pairs, and not the two halves of a head. */
  interleaved?: boolean;
  /** Other names for types of scaling. */
  aliases?: Record<string, string>;
}

export interface SoftmaxAttention {
  kind: 'softmax';
  heads: number;
  keyHeads: number;
  headSize: number;
  scale: number;
  /** How many tokens each sees, itself included. */
  window: number;
  /** Absent where positions are learned. */
  rotary?: RotaryChoice;
  /** Each head's queries are followed by a gate for its output. */
  gated?: boolean;
}

export interface LatentAttention {
  kind: 'latent';
  heads: number;
  rank: number;
  /** The part of a head's key that has no position. */
  nopeSize: number;
  valueSize: number;
  rotary: RotaryChoice;
}

export interface DeltaNet {
  kind: 'delta';
  keyHeads: number;
  keySize: number;
  valueHeads: number;
  valueSize: number;
}

export const ACTIVATIONS = ['silu', 'swish', 'gelu', 'gelu_new', 'gelu_fast', 'gelu_pytorch_tanh', 'relu'] as const;
export type Activation = (typeof ACTIVATIONS)[number];

/** `clamped` is gpt-oss's gate, which holds both of its inputs within `limit`. */
export type Mlp = { kind: 'gated' | 'plain'; activation: Activation } | { kind: 'clamped'; limit: number };

export interface Routing {
  /** How many experts each token goes to. */
  used: number;
  scores: 'softmax' | 'sigmoid';
  /** The weights of the chosen experts are made to sum to `scale`. Otherwise they are only multiplied by it. */
  normalizes: boolean;
  scale: number;
  /** The experts are taken from the best groups only. */
  groups?: { count: number; used: number };
}

export function rotaryAttention(settings: StrictSettings, rotary: Partial<RotaryChoice> = {}): SoftmaxAttention {
  const heads = settings.count('num_attention_heads');
  const headSize = settings.count('head_dim', Math.floor(settings.count('hidden_size') / heads));
  const keyHeads = settings.divisorOf(heads, 'num_key_value_heads', heads);
  const scale = headSize ** -0.5;
  return { kind: 'softmax', heads, keyHeads, headSize, scale, window: Infinity, rotary: { headSize, ...rotary } };
}

/** Llama's blocks, from which the others differ in a few choices. */
export function llamaBlocks(
  settings: StrictSettings,
  windowOf: (index: number) => number = () => Infinity,
  rotary?: Partial<RotaryChoice>,
): Computation {
  return {
    norm: 'rms',
    epsilon: settings.positive('rms_norm_eps'),
    attention: (index) => ({ ...rotaryAttention(settings, rotary), window: windowOf(index) }),
    mlp: { kind: 'gated', activation: settings.oneOf('hidden_act', ACTIVATIONS, 'silu') },
  };
}

export function softmaxRouting(settings: StrictSettings, normalizes = true): Routing {
  return { used: settings.count('num_experts_per_tok'), scores: 'softmax', normalizes, scale: 1 };
}

/** `unstated` is for a config without the key. One that says null has no window. */
export function slidingWindow(settings: StrictSettings, unstated = Infinity): number {
  return settings.count('sliding_window', settings.value('sliding_window') === undefined ? unstated : Infinity);
}

/** `unstated` is for a config that does not list its layers' types. */
export function slides(settings: StrictSettings, index: number, unstated: boolean): boolean {
  const type = settings.layerType(index, ['full_attention', 'sliding_attention']);
  return type ? type === 'sliding_attention' : unstated;
}
