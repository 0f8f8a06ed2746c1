// How readers say that a file contradicts itself. `why` ends the sentence "model.pt is damaged: ".
import { wholeBox, type Shape } from '../core/model/box';
import { error, ProblemError, type Problem } from '../core/model/problem';
import type { Slice } from '../core/model/tensor';
import { unreadableSlice } from '../core/tensor/plain-slice';

export function damageIn(file: string, why: string): Problem {
  return error('corrupt', `${file} is damaged: ${why}.`, { file });
}

export function failDamaged(file: string, why: string): never {
  throw new ProblemError(damageIn(file, why));
}

/** For a whole tensor that can be listed, but not read. */
export function damagedSlice(file: string, shape: Shape, bytes: number, why: string): Slice {
  return unreadableSlice(wholeBox(shape), file, bytes, damageIn(file, why));
}

/** For bytes that may be of another kind altogether. */
export function unlessMalformed<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch (thrown) {
    if (thrown instanceof ProblemError) return undefined;
    throw thrown;
  }
}
