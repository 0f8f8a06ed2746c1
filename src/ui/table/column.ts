import {
  columnPinningFeature,
  columnResizingFeature,
  columnSizingFeature,
  columnVisibilityFeature,
  createColumnHelper,
  metaHelper,
  rowSortingFeature,
  tableFeatures,
  type ColumnDef,
  type RowData,
} from '@tanstack/react-table';
import type { ReactNode } from 'react';
import { clamp } from '../../core/clamp';

export const MIN_COLUMN_PIXELS = 28;

export interface ColumnSizing {
  /** What its content needs. */
  width: number;
  /** Its share of the leftover width. */
  grow?: number;
  /** In a narrow table it is hidden, unless the user shows it. A higher number goes first. */
  hideOrder?: number;
  /** Words go to the left, and numbers to the right. */
  words?: boolean;
  hint?: string;
  unsorted?: boolean;
}

// The engine sorts, filters and pages. The table sees only the rows near the screen.
export const features = tableFeatures({
  rowSortingFeature,
  columnSizingFeature,
  columnResizingFeature,
  columnVisibilityFeature,
  columnPinningFeature,
  columnMeta: metaHelper<ColumnSizing>(),
});

export type Features = typeof features;
export type Column<Row extends RowData> = ColumnDef<Features, Row> & { id: string; header: string; meta: ColumnSizing };

export function column<Row extends RowData>(
  id: string,
  header: string,
  layout: ColumnSizing,
  cell: (row: Row) => ReactNode,
): Column<Row> {
  const definition = createColumnHelper<Features, Row>().accessor((): unknown => null, {
    id,
    cell: ({ row }) => cell(row.original),
    minSize: MIN_COLUMN_PIXELS,
    enableSorting: !layout.unsorted,
    sortDescFirst: !layout.words,
  });
  return { ...definition, id, header, meta: layout };
}

/** The width of a column of numbers with so many characters. In the table's font, no digit or sign is wider than this. */
export function numberWidth(characters: number): number {
  return Math.ceil(8 + 7.5 * characters);
}

/** The width of a column of names, of which the longest has so many characters. */
export function nameWidth(characters: number): number {
  return clamp(Math.ceil(24 + 6.3 * characters), 120, 420);
}
