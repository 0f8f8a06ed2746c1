import { useEffect, useEffectEvent, useRef } from 'react';
import type { Shape } from '../../core/model/box';
import { positionIn, type GridLayout } from '../inspector/grid-layout';
import type { ScrollAxis } from '../widgets/use-scroll-axis';
import type { Position } from './use-position';

export interface GridScroll {
  down: ScrollAxis;
  across: ScrollAxis;
}

/**
 * Starts the grid where the map was, scrolls to each newly marked cell, and reports the cells in view.
 * `sizes` changes whenever the grid or its cells are resized, and is absent until they are measured.
 */
export function useGridPosition(
  { focus, seen, numbersMoved }: Position,
  layout: GridLayout,
  { down, across }: GridScroll,
  sizes: string | undefined,
): void {
  const placed = useRef(false);
  const revealed = useRef<Shape>(undefined);
  const focusInView = useRef(false);
  const lastSizes = useRef(sizes);

  const report = useEffectEvent((): void => {
    const box = layout.boxOf([down.first, down.end], [across.first, across.end]);
    const inView = focus !== undefined && positionIn(box, focus) !== undefined;
    // A cell that a change of size has pushed out is brought back.
    if (sizes === lastSizes.current) focusInView.current = inView;
    if (focus === revealed.current || inView) numbersMoved(box);
  });
  const reveal = useEffectEvent((): void => {
    if (!focus || (focus === revealed.current && !focusInView.current)) return;
    [revealed.current, focusInView.current] = [focus, true];
    const cell = layout.cellOf(focus);
    [down, across].forEach((scroll, axis) => {
      const [at, { first, end }] = [cell[axis], scroll];
      // After a leap, what follows the cell is in view too.
      if (at < first - 1 || at > end) scroll.moveTo(at - Math.floor((end - first) / 5));
      else scroll.reveal(at);
    });
  });
  const place = useEffectEvent((): void => {
    placed.current = true;
    if (!seen) return reveal();
    // A marked cell that the user has since moved away from is left where it is.
    const wanted = focus && positionIn(seen, focus) !== undefined ? layout.cellOf(focus) : undefined;
    const corner = layout.cellOf(seen.start);
    [down, across].forEach(({ first, end, moveTo }, axis) =>
      moveTo(Math.max(corner[axis], wanted ? wanted[axis] - Math.max(0, end - first - 2) : 0)),
    );
    [revealed.current, focusInView.current] = [focus, wanted !== undefined];
  });

  useEffect(() => {
    if (placed.current) report();
  }, [focus, down.first, across.first]);
  useEffect(() => {
    if (placed.current) reveal();
    else if (sizes !== undefined) place();
    lastSizes.current = sizes;
  }, [focus, sizes]);
}
