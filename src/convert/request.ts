import type { Writer } from '../formats/writer';
import type { FloatType } from '../models/recipes/cast';

/** What is done to the tensors on their way out. */
export interface Changes {
  /** Only the tensors in this part are written, without it in their names. */
  root?: string;
  /** The names that a repair gives, by those within the root. */
  unwrapped?: Map<string, string>;
  dropOptimizer?: boolean;
  /** Strips the boilerplate that frameworks add to names. It comes before `rename`. */
  tidyNames?: boolean;
  /** TensorFlow's names become PyTorch's. It comes before `rename` too. */
  portToPytorch?: boolean;
  rename?: readonly RenameRule[];
  cast?: FloatType;
  /** The names of the tensors that the cast passes over. */
  uncast?: Set<string>;
  /** Tensors whose stored name matches take the order of axes that has their rank. */
  permute?: { pattern: string; orders: number[][] };
}

export interface RenameRule {
  pattern: string;
  replacement: string;
}

export interface TensorConversion {
  writer: Writer;
  /** The format's name, for messages. */
  format: string;
  stem: string;
  changes: Changes;
  /** Those that the writer declared. */
  options: object;
}

/** Each name with the pattern replaced, or null where it does not match. */
export type Replace = (names: string[], pattern: string, replacement: string) => Promise<(string | null)[]>;
