import type { Metadata } from '../../core/model/metadata';
import type { DescribedTensor } from './architecture';
import type { Computation } from './computation';
import type { Settings } from './settings';
import type { StrictSettings } from './strict-settings';

/** How the experts of a layer are stored: each by itself, as Transformers holds them in memory, or as MLX stacks them. */
export type ExpertStorage = 'separate' | 'fused' | 'mlx';

export interface Layer {
  settings: Settings;
  index: number;
  experts: ExpertStorage;
}

/** A decoder that is known in full. A new one is a file in `families`, a line in `registry.ts` and a test case. */
export interface Family {
  title: string;
  /** The config's `model_type`. */
  type: string;
  /** What the names of its classes in Transformers begin with. */
  className: string;
  /** GGUF's `general.architecture`. */
  gguf: string;
  /** Transformers' own, for the keys that a config leaves out. */
  defaults: Metadata;
  /** Names are relative to the layer, and GGUF's to its block. */
  layer(layer: Layer): DescribedTensor[];
  /** The blocks that the probe runs it with. Throws for a setting that none of them computes. */
  computation(settings: StrictSettings): Computation;
  /** Where it differs from Llama's: the prefix of the decoder, that of its layers, and what lies outside them. */
  frame?: { base: string; layers: string; embedding: string; outer: (settings: Settings) => DescribedTensor[] };
  /** Its norms multiply by one plus their weight, and GGUF stores that sum. */
  zeroCentredNorms?: boolean;
  /** Other spellings of its names, which load too. */
  spellings?: [other: RegExp, stored: string][];
  /** The names that it stores and the loader ignores. */
  ignores?(settings: Settings): RegExp;
  /** The same decoder with a vision tower. */
  multimodal?: Multimodal;
}

export interface Multimodal {
  type: string;
  /** The stored prefix of the decoder, and the stored name of the head. */
  base: string;
  head: string;
  tiesByDefault: boolean;
  vision(config: Settings, text: Settings): DescribedTensor[];
  spellings: [other: RegExp, stored: string][];
}
