import type { RowStats } from './row';

type SortKey = number | bigint | string | null | undefined;

const extreme = (value: number | string | null | undefined): SortKey =>
  typeof value === 'string' ? BigInt(value) : value;

const SORT_KEYS = {
  dtype: ({ dtype }) => dtype,
  // By rank, and then axis by axis.
  shape: ({ shape }) => shape && [shape.length, ...shape].map((length) => String(length).padStart(16, '0')).join(),
  values: ({ values }) => values,
  bytes: ({ bytes }) => bytes,
  slices: ({ slices }) => slices,
  min: ({ stats }) => extreme(stats?.min),
  max: ({ stats }) => extreme(stats?.max),
  mean: ({ stats }) => stats?.mean,
  std: ({ stats }) => stats?.std,
  zeros: ({ stats }) => stats && stats.zeros / (stats.count || 1),
  nan: ({ stats }) => stats?.nan,
  inf: ({ stats }) => stats && stats.posInf + stats.negInf,
  // By how wide a range the histogram stands for.
  histogram: ({ stats }) => (stats && stats.min !== null ? Number(stats.max) - Number(stats.min) : undefined),
} satisfies Record<string, (stats: RowStats) => SortKey>;

export type ColumnId = 'name' | keyof typeof SORT_KEYS;

export const COLUMN_IDS = ['name', ...Object.keys(SORT_KEYS)] as ColumnId[];

export interface Sort {
  column: ColumnId;
  descending: boolean;
}

export function dependsOnScan({ column }: Sort): boolean {
  return !['name', 'dtype', 'shape', 'values', 'slices'].includes(column);
}

/** Sorts items that are in natural order, which then settles ties. Those without the figure go last. */
export function sortItems<Item>(
  items: readonly Item[],
  sort: Sort,
  statsOf: (item: Item) => RowStats,
): readonly Item[] {
  if (sort.column === 'name') return sort.descending ? items.toReversed() : items;
  const keyOf = SORT_KEYS[sort.column];
  const direction = sort.descending ? -1 : 1;
  return items
    .map((item) => ({ item, key: keyOf(statsOf(item)) ?? null }))
    .sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return a < b ? -direction : a > b ? direction : 0;
    })
    .map(({ item }) => item);
}
