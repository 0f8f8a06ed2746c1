import { useEffect, useState } from 'react';
import { intersect, offsetOf, positionOf, rowMajorStrides, wholeBox, type Box, type Shape } from '../../core/model/box';
import { boundsOf, type Selection } from '../../core/model/selection';
import { around, boxViewport, reshaped, sheetOf, viewportBox, type Viewport } from '../heat/viewport';
import { firstPlane, type Plane } from '../inspector/PlanePicker';
import { paneState, setPaneState } from '../session/view';

/** The map shows at least this many rows and columns about the place that the numbers were at. */
const MAP_CONTEXT = 128;

interface State {
  /** The tensor's own, unless it is reshaped. */
  shape: Shape;
  plane: Plane;
  /** The marked cell. A new array scrolls to it. */
  focus?: Shape;
  selection?: Selection;
  /** The cells that were last in view. Absent at the start of the numbers, and for the whole map. */
  seen?: { view: Viewport; by: 'numbers' | 'map' };
}

/** Where the user is in a tensor. The numbers, the map and the tiles share it. */
export interface Position extends Omit<State, 'seen'> {
  seen: Box | undefined;
  /** Absent for the whole plane. */
  mapView: Viewport | undefined;
  setPlane: (plane: Plane) => void;
  reshape: (shape: Shape) => void;
  /** Marks a cell that is on screen, which may be a corner of a selection. */
  mark: (index: Shape, selection?: Selection) => void;
  /** Turns to a cell anywhere. With `closely`, the map zooms in on it. */
  goTo: (index: Shape, closely?: boolean) => void;
  select: (selection: Selection | undefined) => void;
  numbersMoved: (box: Box) => void;
  mapMoved: (view: Viewport) => void;
}

/** The same element's index in another shape. */
export function reindexed(index: Shape, from: Shape, to: Shape): Shape {
  return positionOf(offsetOf(index, wholeBox(from).start, rowMajorStrides(from)), to);
}

/** The plane that shows the most of a selection. The current axes are preferred. */
function planeFor(shape: Shape, plane: Plane, selection: Selection): Plane {
  const spans = (axis: number): boolean => selection[axis]?.count > 1;
  const shown = ({ rowAxis, columnAxis }: Plane): number => [rowAxis, columnAxis].filter(spans).length;
  const best = firstPlane(shape, spans);
  return { ...(shown(best) > shown(plane) ? best : plane), at: boundsOf(selection).start };
}

/** It is kept by name, so it survives a visit to another tensor, tab or step. */
export function usePosition(name: string, ownShape: Shape): Position {
  const key = `position ${ownShape.join()} ${name}`;
  const [state, setState] = useState(() => paneState<State>(key, { shape: ownShape, plane: firstPlane(ownShape) }));
  useEffect(() => setPaneState(key, state), [key, state]);
  const { shape, plane, focus, seen } = state;
  const change = (part: Partial<State>): void => setState((last) => ({ ...last, ...part }));
  const sheet = sheetOf(shape, plane);
  const seenBox = seen && viewportBox(sheet, seen.view);
  const onMap = (on: Plane, box: Box): State['seen'] => {
    const turned = sheetOf(shape, on);
    return shape.length > 0 ? { view: around(turned, boxViewport(turned, box)), by: 'map' } : undefined;
  };
  const withContext = (view: Viewport): Viewport =>
    reshaped(sheet, view, ({ start, size }) => {
      const more = Math.max(0, MAP_CONTEXT - size);
      return { start: start - more / 2, size: size + more };
    });
  return {
    ...state,
    seen: seenBox,
    mapView: seen?.by === 'numbers' ? withContext(seen.view) : seen?.view,
    setPlane(next) {
      const turned = next.rowAxis !== plane.rowAxis || next.columnAxis !== plane.columnAxis;
      change({ plane: next, seen: turned ? undefined : seen });
    },
    reshape(next) {
      const at = focus && reindexed(focus, shape, next);
      setState({ shape: next, plane: { ...firstPlane(next), ...(at && { at }) }, focus: at });
    },
    mark: (index, selection) => change({ plane: { ...plane, at: index }, focus: index, selection }),
    goTo(index, closely = false) {
      const cell = { start: index, size: index.map(() => 1) };
      change({ plane: { ...plane, at: index }, focus: [...index], seen: closely ? onMap(plane, cell) : undefined });
    },
    select(selection) {
      if (!selection) return change({ selection });
      const next = planeFor(shape, plane, selection);
      change({ selection, plane: next, focus: [...next.at], seen: onMap(next, boundsOf(selection)) });
    },
    numbersMoved(box) {
      // The map keeps its zoom for as long as the numbers stay within it.
      if (shape.length === 0 || (seen?.by === 'map' && seenBox && intersect(seenBox, box))) return;
      const view = boxViewport(sheet, box);
      change({ seen: view.rows.start + view.columns.start > 0 ? { view, by: 'numbers' } : undefined });
    },
    mapMoved(view) {
      const whole = view.rows.size === sheet.rows && view.columns.size === sheet.columns;
      change({ seen: whole ? undefined : { view, by: 'map' } });
    },
  };
}
