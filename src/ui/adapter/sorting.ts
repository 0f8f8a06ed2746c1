import type { AdapterRow, WeightChange } from '../../client/types';
import { compareNames } from '../../core/text/natural-order';

export type Row = AdapterRow & Partial<WeightChange>;
export type Figure = 'rank' | 'alpha' | 'scale' | 'relativeL2';

/** A change to NaN is the greatest of all. Rows without the figure come last, either way. */
export function sortedRows(rows: Row[], column: string, descending: boolean): Row[] {
  const direction = descending ? -1 : 1;
  const keyOf = (row: Row): number =>
    column === 'relativeL2' && row.nonFinite ? Number.MAX_VALUE : (row[column as Figure] ?? direction * Infinity);
  return rows.toSorted(
    (a, b) => direction * ((column === 'name' ? 0 : keyOf(a) - keyOf(b)) || compareNames(a.name, b.name)),
  );
}
