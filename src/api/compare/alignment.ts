import type { RenameRule } from '../../convert/request';

/** What a comparison does by itself to line two models up, in the order in which it tries. */
export const AUTO_RULES = {
  layouts: "the training layout is read as Transformers', without padding and training state",
  wrappers: 'wrapper prefixes are ignored',
  'gguf-names': "Hugging Face's names are paired with GGUF's",
  'gguf-experts': "GGUF's stacked experts are compared one by one",
  'gguf-values': 'what GGUF stores plus one or transposed is compared in that form',
  'gguf-rows': "llama.cpp's row order of Q and K is undone",
  spellings: "TensorFlow's spellings are paired with PyTorch's",
  kernels: "TensorFlow's kernels are transposed",
};

export type AutoRule = keyof typeof AUTO_RULES;

/** How A's tensors find their counterparts in B. */
export interface Alignment {
  by: 'name' | 'position';
  /** Applied to A's names, one after another. */
  rules?: RenameRule[];
  /** The automatic rules that are turned off. */
  without?: AutoRule[];
  /** The part of A and the part of B that are taken as the whole. An empty one is all the rest. */
  roots?: [string, string];
  /** Only the tensors that pass, in the table's terms. */
  filter?: string;
  /** Leaves out the config, the tokenizer and other metadata. */
  tensorsOnly?: boolean;
}
