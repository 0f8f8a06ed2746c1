import { useState, type DOMAttributes, type KeyboardEvent } from 'react';
import { clamp } from '../../core/clamp';
import { useListener } from '../widgets/use-listener';
import { reshaped, wholeViewport, zoomed, type Sheet, type Viewport } from './viewport';

const MIN_DRAG_PIXELS = 5;
const PAN_SHARE = 0.25;
const PANS: Partial<Record<string, Point>> = {
  ArrowUp: { rows: -1, columns: 0 },
  ArrowDown: { rows: 1, columns: 0 },
  ArrowLeft: { rows: 0, columns: -1 },
  ArrowRight: { rows: 0, columns: 1 },
};

/** A place in the view, as shares of its height and width. */
export type Point = Record<keyof Viewport, number>;

interface Gestures {
  pointer?: Point;
  /** Where a drag began. */
  anchor?: Point;
  handlers: DOMAttributes<HTMLElement>;
}

/** Drag a rectangle or double-click to zoom in, Ctrl and the wheel or + and - to zoom, Shift and drag or the arrows to pan. */
export function useHeatGestures(
  element: HTMLElement | null,
  sheet: Sheet,
  view: Viewport,
  setView: (view: Viewport) => void,
  onClick: (point: Point) => void,
): Gestures {
  const [pointer, setPointer] = useState<Point>();
  const [drag, setDrag] = useState<{ anchor: Point; panning?: Viewport }>();

  const pointOf = ({ clientX, clientY }: { clientX: number; clientY: number }): Point => {
    const { left = 0, top = 0, width = 1, height = 1 } = element?.getBoundingClientRect() ?? {};
    const share = (offset: number, length: number): number => clamp(offset / length, 0, 0.999999);
    return { rows: share(clientY - top, height), columns: share(clientX - left, width) };
  };
  const pan = (from: Viewport, by: (direction: keyof Viewport) => number): void =>
    setView(reshaped(sheet, from, ({ start, size }, direction) => ({ start: start + by(direction) * size, size })));

  useListener(element, 'wheel', (event) => {
    // A plain wheel scrolls the pane that the map is in. A pinch comes as a wheel with Ctrl.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    setView(zoomed(sheet, view, event.deltaY < 0 ? 1.3 : 1 / 1.3, pointOf(event)));
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = PANS[event.key];
    if (step) pan(view, (direction) => step[direction] * PAN_SHARE);
    else if (['+', '=', '-'].includes(event.key)) setView(zoomed(sheet, view, event.key === '-' ? 0.5 : 2));
    else if (event.key === '0') setView(wholeViewport(sheet));
    else return;
    event.preventDefault();
  };

  const handlers: Gestures['handlers'] = {
    onKeyDown,
    onDoubleClick: (event) => setView(zoomed(sheet, view, 4, pointOf(event))),
    onPointerLeave: () => setPointer(undefined),
    onPointerDown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ anchor: pointOf(event), panning: event.shiftKey ? view : undefined });
    },
    onPointerMove(event) {
      const point = pointOf(event);
      setPointer(point);
      if (drag?.panning) pan(drag.panning, (direction) => drag.anchor[direction] - point[direction]);
    },
    onPointerUp(event) {
      setDrag(undefined);
      if (!drag || drag.panning) return;
      const [from, to] = [drag.anchor, pointOf(event)];
      const { clientWidth, clientHeight } = event.currentTarget;
      if (Math.hypot((to.columns - from.columns) * clientWidth, (to.rows - from.rows) * clientHeight) < MIN_DRAG_PIXELS)
        return onClick(to);
      setView(
        reshaped(sheet, view, ({ start, size }, direction) => ({
          start: start + Math.min(from[direction], to[direction]) * size,
          size: Math.abs(to[direction] - from[direction]) * size,
        })),
      );
    },
  };
  return { pointer, anchor: drag?.panning ? undefined : drag?.anchor, handlers };
}
