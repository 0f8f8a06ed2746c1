// An update that is small beside its weight is partly lost when the sum is rounded to a narrow type.
import type { Tensor } from '../../core/model/tensor';
import { bytesOfView, toNumbers, type Numbers } from '../../core/tensor/elements';
import { RowReader } from '../../core/tensor/row-reader';
import { caster, type FloatType } from '../recipes/cast';

/** Rounding treats all parts of a weight alike, so some rows tell as much as all. */
const SAMPLE_VALUES = 2 ** 16;

/** Of a sample of a weight's values. */
export interface Rounding {
  count: number;
  /** How many are written as they would be without the update. */
  unchanged: number;
  /** Sums of squares: of the update, of the rounding's error, and of the written values less the base's. */
  intended: number;
  lost: number;
  written: number;
}

export async function measureRounding(base: Tensor, merged: Tensor, type: FloatType): Promise<Rounding> {
  const readers = [new RowReader(base), new RowReader(merged)];
  const [{ rows: height, columns }] = readers;
  const rows = Math.min(height, Math.ceil(SAMPLE_VALUES / columns));
  const first = Math.floor((height - rows) / 2);
  const [before, after] = [await readers[0].read(first, rows), await readers[1].read(first, rows)];
  const rounded = (values: Numbers): Numbers =>
    type === 'float64' ? values : toNumbers(type, caster('float64', type)(bytesOfView(Float64Array.from(values))));
  const [from, to] = [rounded(before), rounded(after)];
  const sums = { count: before.length, unchanged: 0, intended: 0, lost: 0, written: 0 };
  for (let i = 0; i < before.length; i++) {
    if (to[i] === from[i]) sums.unchanged++;
    sums.intended += (after[i] - before[i]) ** 2;
    sums.lost += (to[i] - after[i]) ** 2;
    sums.written += (to[i] - before[i]) ** 2;
  }
  return sums;
}
