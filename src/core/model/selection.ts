import type { Box, Shape } from './box';

/** Evenly spaced positions along one axis. */
export interface AxisRange {
  start: number;
  count: number;
  step: number;
  /** It was chosen by one index, so the result does not have this axis. */
  dropped?: boolean;
}

/** A range for every axis of a tensor. */
export type Selection = readonly AxisRange[];

/** The shape that NumPy would give the result. */
export function selectedShape(selection: Selection): Shape {
  return selection.filter(({ dropped }) => !dropped).map(({ count }) => count);
}

/** From the first selected position to the last. */
export function boundsOf(selection: Selection): Box {
  return {
    start: selection.map(({ start }) => start),
    size: selection.map(({ count, step }) => (count - 1) * step + 1),
  };
}

export function isSelected(selection: Selection, index: Shape): boolean {
  return selection.every(({ start, count, step }, axis) => {
    const place = (index[axis] - start) / step;
    return Number.isInteger(place) && place >= 0 && place < count;
  });
}

/** The box with these two corners. Of the axes, only the `kept` ones stay in the result. */
export function selectionBetween(a: Shape, b: Shape, kept: number[]): Selection {
  return a.map((at, axis) => ({
    start: Math.min(at, b[axis]),
    count: Math.abs(at - b[axis]) + 1,
    step: 1,
    dropped: at === b[axis] && !kept.includes(axis),
  }));
}

/** In NumPy's notation: `[3, :, 10:20]`. */
export function selectionText(selection: Selection, shape: Shape): string {
  const { size } = boundsOf(selection);
  const axes = selection.map(({ start, count, step, dropped }, axis) => {
    if (dropped) return String(start);
    return count === shape[axis] ? ':' : `${start}:${start + size[axis]}${step > 1 ? `:${step}` : ''}`;
  });
  return `[${axes.join(', ')}]`;
}
