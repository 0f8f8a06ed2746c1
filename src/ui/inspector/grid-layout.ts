import { offsetOf, rowMajorStrides, type Box, type Shape } from '../../core/model/box';
import type { Range } from '../widgets/use-scroll-axis';
import type { Plane } from './PlanePicker';

/** How a tensor's positions are laid out as rows and columns. */
export interface GridLayout {
  rows: number;
  columns: number;
  rowLabel(row: number): string;
  columnLabel(column: number): string;
  /** The tensor's index at a cell. Undefined past the end of a wrapped vector. */
  indexAt(row: number, column: number): Shape | undefined;
  cellOf(index: Shape): [row: number, column: number];
  /** The box that holds these cells. */
  boxOf(rows: Range, columns: Range): Box;
}

export function planeLayout(shape: Shape, { rowAxis, columnAxis, at }: Plane): GridLayout {
  const [rows, columns] = [shape[rowAxis], shape[columnAxis]];
  const place = (others: Shape, row: number, column: number): Shape =>
    others.with(rowAxis, row).with(columnAxis, column);
  return {
    rows,
    columns,
    rowLabel: String,
    columnLabel: String,
    indexAt: (row, column) => place(at, row, column),
    cellOf: (index) => [index[rowAxis], index[columnAxis]],
    boxOf: ([top, bottom], [left, right]) => ({
      start: place(at, top, left),
      size: place(
        shape.map(() => 1),
        Math.min(bottom, rows) - top,
        Math.min(right, columns) - left,
      ),
    }),
  };
}

/** A vector is wrapped into rows, like a hex dump. A scalar is a single cell. */
export function wrappedLayout(shape: Shape, maxColumns: number): GridLayout {
  const [length = 1] = shape;
  const columns = Math.min(length, [10, 5, 4, 2].find((count) => count <= maxColumns) ?? 1);
  return {
    rows: Math.ceil(length / columns),
    columns,
    rowLabel: (row) => String(row * columns),
    columnLabel: (column) => `+${column}`,
    indexAt: (row, column) => (row * columns + column < length ? shape.map(() => row * columns + column) : undefined),
    cellOf: ([index = 0]) => [Math.floor(index / columns), index % columns],
    boxOf: ([top, bottom]) => ({
      start: shape.map(() => top * columns),
      size: shape.map(() => Math.min(bottom * columns, length) - top * columns),
    }),
  };
}

/** Where an index comes among a box's elements, if it is inside. */
export function positionIn({ start, size }: Box, index: Shape): number | undefined {
  const inside = index.every((value, axis) => value >= start[axis] && value < start[axis] + size[axis]);
  return inside ? offsetOf(index, start, rowMajorStrides(size)) : undefined;
}
