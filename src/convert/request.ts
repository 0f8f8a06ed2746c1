import type { FormatId } from '../core/model/format-names';
import type { WriteOptions } from '../formats/writer';

export type FloatType = 'float64' | 'float32' | 'float16' | 'bfloat16';

/** What is done to the tensors on their way out. */
export interface Changes {
  dropOptimizer: boolean;
  /** Strips the boilerplate that frameworks add to names. It comes before `rename`. */
  tidyNames: boolean;
  rename?: { pattern: string; replacement: string };
  cast?: FloatType;
  /** Tensors whose stored name matches take the order of axes that has their rank. */
  permute?: { pattern: string; orders: number[][] };
}

export interface TensorConversion {
  format: FormatId;
  stem: string;
  changes: Changes;
  options: WriteOptions;
}

/** Each name with the pattern replaced, or null where it does not match. */
export type Replace = (names: string[], pattern: string, replacement: string) => Promise<(string | null)[]>;
