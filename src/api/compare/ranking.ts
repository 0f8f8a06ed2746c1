import type { Difference } from '../../analysis/comparison/difference';
import { compareNames } from '../../core/text/natural-order';
import type { Comparison } from './comparison';
import type { Pair } from './pair';

export interface PairSort {
  column: 'name' | 'maxAbsDiff' | 'relativeL2' | 'cosine';
  descending: boolean;
}

/** A new NaN, or a change from all zeros, has no figure but is the greatest change of all. */
function sortKey(
  { difference }: Pick<Pair, 'difference'>,
  column: Exclude<PairSort['column'], 'name'>,
): number | undefined {
  if (!difference) return undefined;
  const [none, greatest] = column === 'cosine' ? [1, -Infinity] : [0, Infinity];
  return difference.nonFiniteChanges > 0
    ? greatest
    : (difference[column] ?? (difference.likeness === 'different' ? greatest : none));
}

export function sortedPairs({ pairs }: Comparison, { column, descending }: PairSort): number[] {
  const direction = descending ? -1 : 1;
  const byName = (x: number, y: number): number => compareNames(pairs[x].b.tensor.name, pairs[y].b.tensor.name);
  const order = pairs.map((_, index) => index);
  if (column === 'name') return order.sort((x, y) => direction * byName(x, y));
  const keys = pairs.map((pair) => sortKey(pair, column));
  return order.sort((x, y) => {
    const [first, second] = [keys[x], keys[y]];
    if (first === undefined || second === undefined)
      return Number(first === undefined) - Number(second === undefined) || x - y;
    return first === second ? x - y : first < second ? -direction : direction;
  });
}

/** The pairs of a report that differ, the greatest change first. */
export function changedTensors<Row extends Difference>(tensors: Row[]): Row[] {
  const rank = (difference: Row): number => sortKey({ difference }, 'relativeL2') ?? 0;
  return tensors.filter(({ likeness }) => likeness === 'different').sort((x, y) => rank(y) - rank(x) || 0);
}
