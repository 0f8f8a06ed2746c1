// The widths, and the hidden and pinned columns, that the user chose. docs/usage.md has the stored form.
import type { RowData } from '@tanstack/react-table';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { sumOf } from '../../core/collections';
import type { Column } from './column';

const MIN_NAME_PIXELS = 120;

export interface ColumnChoice {
  width?: number;
  shown?: boolean;
  pinned?: boolean;
}

type Choices = Partial<Record<string, ColumnChoice>>;

/** By table, and then by column. */
export const useColumnChoices = create<Partial<Record<string, Choices>>>()(
  persist(() => ({}), { name: 'tensorglass.columns', version: 1 }),
);

export function chooseForColumn(table: string, column: string, choice: ColumnChoice): void {
  useColumnChoices.setState(({ [table]: own }) => ({ [table]: { ...own, [column]: { ...own?.[column], ...choice } } }));
}

export interface ColumnState {
  columnSizing: Record<string, number>;
  columnVisibility: Record<string, boolean>;
  columnPinning: { start: string[]; end: string[] };
}

/** Fits the columns into `room`, as far as the user has left that open. `needed` is never hidden for want of room. */
export function columnState<Row extends RowData>(
  columns: Column<Row>[],
  choices: Choices,
  room: number,
  needed?: string,
): ColumnState {
  const widthOf = ({ id, meta }: Column<Row>): number => Number(choices[id]?.width) || meta.width;
  const shown = new Set(columns.filter(({ id }) => choices[id]?.shown !== false));
  const optional = columns.filter(({ id, meta }) => meta.hideOrder && !choices[id]?.shown && id !== needed);
  for (const column of optional.sort((a, b) => (b.meta.hideOrder ?? 0) - (a.meta.hideOrder ?? 0)))
    if (sumOf(shown, widthOf) > room) shown.delete(column);
  const growing = [...shown].filter(({ id, meta }) => meta.grow && !choices[id]?.width);
  const share = (room - sumOf(shown, widthOf)) / sumOf(growing, ({ meta }) => meta.grow ?? 0);
  const fitted = (one: Column<Row>): number =>
    growing.includes(one)
      ? Math.max(Math.min(MIN_NAME_PIXELS, one.meta.width), Math.floor(one.meta.width + share * (one.meta.grow ?? 0)))
      : widthOf(one);
  return {
    columnSizing: Object.fromEntries(columns.map((one) => [one.id, fitted(one)])),
    columnVisibility: Object.fromEntries(columns.map((one) => [one.id, shown.has(one)])),
    columnPinning: {
      start: columns.filter(({ id }, at) => choices[id]?.pinned ?? at === 0).map(({ id }) => id),
      end: [],
    },
  };
}
