import { clamp } from '../../core/clamp';
import type { Box, Shape } from '../../core/model/box';
import type { Plane } from '../inspector/PlanePicker';

/** The cells in view along one direction. */
export interface Span {
  start: number;
  size: number;
}

export interface Viewport {
  rows: Span;
  columns: Span;
}

/** The rows and columns of a plane. A vector is one row. */
export interface Sheet {
  rows: number;
  columns: number;
  rowAxis: number | undefined;
  columnAxis: number;
  /** The tensor's index at a cell. */
  indexAt(row: number, column: number): Shape;
}

/** Zooming in stops here, where each cell has room for its number. */
const MIN = { rows: 8, columns: 5 };

export function sheetOf(shape: Shape, { rowAxis, columnAxis, at }: Plane): Sheet {
  if (shape.length === 1)
    return { rows: 1, columns: shape[0], rowAxis: undefined, columnAxis: 0, indexAt: (_, column) => [column] };
  const indexAt = (row: number, column: number): Shape => at.with(rowAxis, row).with(columnAxis, column);
  return { rows: shape[rowAxis], columns: shape[columnAxis], rowAxis, columnAxis, indexAt };
}

export function wholeViewport({ rows, columns }: Sheet): Viewport {
  return { rows: { start: 0, size: rows }, columns: { start: 0, size: columns } };
}

export function viewportBox(sheet: Sheet, { rows, columns }: Viewport): Box {
  const start = sheet.indexAt(rows.start, columns.start);
  return {
    start,
    size: start.map((_, axis) => (axis === sheet.columnAxis ? columns.size : axis === sheet.rowAxis ? rows.size : 1)),
  };
}

/** A box as it lies on the sheet, whatever its extent on the other axes. */
export function boxViewport(
  { rowAxis, columnAxis }: Pick<Sheet, 'rowAxis' | 'columnAxis'>,
  { start, size }: Box,
): Viewport {
  const span = (axis: number | undefined): Span =>
    axis === undefined ? { start: 0, size: 1 } : { start: start[axis], size: size[axis] };
  return { rows: span(rowAxis), columns: span(columnAxis) };
}

/** Changes both spans, and keeps them whole numbers inside the sheet. */
export function reshaped(
  sheet: Sheet,
  view: Viewport,
  change: (span: Span, direction: keyof Viewport) => Span,
): Viewport {
  const fit = (direction: keyof Viewport): Span => {
    const wanted = change(view[direction], direction);
    const size = Math.min(sheet[direction], Math.max(MIN[direction], Math.round(wanted.size)));
    const start = Math.round(wanted.start + (wanted.size - size) / 2);
    return { start: clamp(start, 0, sheet[direction] - size), size };
  };
  return { rows: fit('rows'), columns: fit('columns') };
}

/** `about` is the point that stays put, as shares of the view. */
export function zoomed(sheet: Sheet, view: Viewport, factor: number, about = { rows: 0.5, columns: 0.5 }): Viewport {
  return reshaped(sheet, view, ({ start, size }, direction) => {
    const next = Math.max(MIN[direction], size / factor);
    return { start: start + (size - next) * about[direction], size: next };
  });
}

/** As close as it gets, with these cells in the middle. */
export function around(sheet: Sheet, cells: Viewport): Viewport {
  return reshaped(sheet, cells, (span) => span);
}
