import { useEffect, useEffectEvent } from 'react';
import type { Shape } from '../../core/model/box';
import type { Selection } from '../../core/model/selection';
import { useView } from '../session/view';

/** Selects, once, the row of this tensor that another view has asked for. */
export function useWantedRow(id: number, shape: Shape, select: (selection: Selection) => void): void {
  const row = useView((view) => (view.row?.tensor === id ? view.row : undefined));
  const show = useEffectEvent((axis: number, index: number) =>
    select(
      shape.map((count, own) =>
        own === axis ? { start: index, count: 1, step: 1, dropped: true } : { start: 0, count, step: 1 },
      ),
    ),
  );
  useEffect(() => {
    if (!row) return;
    show(row.axis, row.index);
    useView.setState({ row: undefined });
  }, [row]);
}
