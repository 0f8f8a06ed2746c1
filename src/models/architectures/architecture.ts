// What a model should be, as data. Checking, repairing, merging and comparing all ask this one description.
import type { Shape } from '../../core/model/box';

export interface ExpectedTensor {
  /** As its loader's own library stores it. */
  name: string;
  /** Absent where only the name is known. An axis that the config does not give is NaN. */
  shape?: Shape;
  /** It is used if it is there. */
  optional?: boolean;
}

/** A tensor of a Hugging Face model, with its form in GGUF. */
export interface DescribedTensor extends ExpectedTensor {
  shape: Shape;
  /** Absent for one that GGUF leaves out, and several where it is split. */
  gguf?: GgufTensor[];
}

export interface GgufTensor extends ExpectedTensor {
  /** It is at this index of the first axis of the GGUF tensor, which has all the experts. */
  expert?: number;
  /**
   * How GGUF's values follow from the others, where they are not the same. The halves are those of the second axis, along which
   * fused experts have their gate and up projections. `other` is a change that is not described.
   */
  change?: 'plus-one' | 'transposed' | 'first-half' | 'second-half' | 'other';
}

export interface Architecture {
  /** For messages, such as "Llama". */
  title: string;
  /** `full` has every name and shape. `names` has only the names that are always needed. */
  depth: 'full' | 'names';
  loader: 'Transformers' | 'llama.cpp' | 'MLX';
  /** Of the language model. */
  layers?: number;
  /** Made on demand, as a large mixture of experts has tens of thousands. */
  tensors(): ExpectedTensor[];
  /** The name in `tensors` of one that is spelled as older releases or the loaded model spell it. */
  storedName(name: string): string;
  /** Where `tensors` has only those that are always needed: whether some config gives it such a tensor. */
  mayHave?(name: string): boolean;
  /** Whether the loader ignores such a tensor by design. */
  ignores(name: string): boolean;
  /** The name of the tokens' embedding. */
  embedding?: string;
  /** The name of the head that gives the tokens' logits, if its class has one. */
  head?: string;
  /** As `tied`, for what is shared even under a head of its own, such as an encoder's and a decoder's embedding. */
  shared?: [tensor: string, source: string][];
  /** Each tensor that the loader takes from another, and that other. They need not both be stored. */
  tied: [tensor: string, source: string][];
  /** The config says so in a way that every loader obeys. */
  isTieStated: boolean;
  /** A sentence that says which tensors could not be checked, and why. */
  doubt?: string;
}

/** Why there is no description. It is a sentence for the verdict. */
export interface UnknownArchitecture {
  depth: 'none';
  reason: string;
  /** Where the names are known, although not which are needed. */
  storedName?: Architecture['storedName'];
}
