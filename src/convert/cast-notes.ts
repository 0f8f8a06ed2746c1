// Says what a cast does to each tensor's values, from what the scan found.
import type { Summary } from '../analysis/statistics/summary';
import { greatestMagnitude } from '../core/model/magnitude';
import { bytesOf, kindOf, type DType } from '../core/model/dtype';
import type { Tensor } from '../core/model/tensor';
import { castValue, type FloatType } from '../models/recipes/cast';
import type { Notes } from './notes';

function isExact(from: DType, to: FloatType): boolean {
  // Its powers of two go far beyond float16's.
  if (from === 'float8_e8m0fnu' && to === 'float16') return false;
  return bytesOf(to) > bytesOf(from);
}

export function noteCast({ name, dtype }: Tensor, to: FloatType, summary: Summary | undefined, notes: Notes): void {
  const how = isExact(dtype, to) ? 'with every value exact' : 'rounding to nearest even';
  notes.add('change', `${dtype} is cast to ${to}, ${how}.`, name);
  if (kindOf(dtype) === 'float' && bytesOf(dtype) === 1)
    notes.add('info', `${dtype} values are cast as they are stored: no scale that goes with them is applied.`, name);
  if (!summary?.spread) return;
  const largest = greatestMagnitude(summary.stats) ?? 0;
  const { smallest } = summary.spread;
  if (!Number.isFinite(castValue(largest, to)))
    notes.add('loss', `Some values overflow ${to}, and become infinite.`, name);
  if (largest > 0 && castValue(largest, to) === 0)
    notes.add('loss', `All values are too small for ${to}, and become zero.`, name);
  else if (smallest !== undefined && castValue(smallest, to) === 0)
    notes.add('loss', `Some values are too small for ${to}, and become zero.`, name);
}

/** For the tensors that a cast might be expected to change, and does not. */
export function noteUncast(tensors: Tensor[], to: FloatType, notes: Notes): void {
  for (const { name, dtype } of tensors) {
    if (kindOf(dtype) === 'complex') notes.add('warning', `Not cast: ${to} cannot hold complex values.`, name);
  }
  if (!tensors.some(({ dtype }) => kindOf(dtype) === 'float'))
    notes.add('warning', `Nothing is cast to ${to}: none of the tensors is of floats.`);
}
