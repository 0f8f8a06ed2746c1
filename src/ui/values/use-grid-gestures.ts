import { useRef, type DOMAttributes, type KeyboardEvent } from 'react';
import { clamp } from '../../core/clamp';
import { sameShape, type Shape } from '../../core/model/box';
import { selectionBetween } from '../../core/model/selection';
import type { GridLayout } from '../inspector/grid-layout';
import { moveOfKey } from '../widgets/arrow-keys';
import type { GridScroll } from './use-grid-position';
import type { Position } from './use-position';

interface Gestures {
  onKeyDown: (event: KeyboardEvent) => void;
  forCell: (index: Shape) => DOMAttributes<HTMLElement>;
}

/** A click or the keys mark a cell. A drag or Shift selects up to it, and Ctrl-A the whole plane. */
export function useGridGestures(
  { shape, plane, focus, selection, mark }: Position,
  layout: GridLayout,
  { down, across }: GridScroll,
  onCopy: () => void,
): Gestures {
  /** The selection's fixed corner. It applies while `end` is still the marked cell. */
  const range = useRef<{ anchor: Shape; end: Shape }>(undefined);
  const kept = shape.length < 2 ? [0] : [plane.rowAxis, plane.columnAxis];
  const marked = focus && layout.indexAt(...layout.cellOf(focus));

  const moveTo = (end: Shape, extending: boolean): void => {
    if (!extending || !marked) return mark(end);
    const anchor = selection && range.current && range.current.end === focus ? range.current.anchor : marked;
    range.current = { anchor, end };
    mark(end, selectionBetween(anchor, end, kept));
  };
  const cellNear = (row: number, column: number): Shape =>
    layout.indexAt(clamp(row, 0, layout.rows - 1), clamp(column, 0, layout.columns - 1)) ??
    shape.map((length) => length - 1);

  const onKeyDown = (event: KeyboardEvent): void => {
    const command = event.ctrlKey || event.metaKey;
    const page = Math.max(1, down.end - down.first - 2);
    const step = event.altKey ? undefined : moveOfKey(event.key, page);
    // With Ctrl, Home and End go to the plane's corners.
    if (step && command && !Number.isFinite(step[1])) step[0] = step[1];
    const [row, column] = marked ? layout.cellOf(marked) : [down.first, across.first];
    // The first arrow marks the first cell in view.
    if (step && !marked && event.key.startsWith('Arrow')) mark(cellNear(row, column));
    else if (step) moveTo(cellNear(row + step[0], column + step[1]), event.shiftKey);
    else if (command && event.key === 'c') onCopy();
    else if (command && event.key === 'a')
      mark(cellNear(row, column), selectionBetween(cellNear(0, 0), cellNear(Infinity, Infinity), kept));
    else return;
    event.preventDefault();
  };
  return {
    onKeyDown,
    forCell: (index) => ({
      onMouseDown: (event) => event.button === 0 && moveTo(index, event.shiftKey),
      onMouseMove: (event) => event.buttons === 1 && marked && !sameShape(index, marked) && moveTo(index, true),
    }),
  };
}
