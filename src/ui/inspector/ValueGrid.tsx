import { useEffect, useEffectEvent, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Cell, TensorDetail } from '../../client/types';
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { indices } from '../../core/collections';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { useAnswer } from '../session/use-answer';
import { visible } from '../../core/text/visible';
import { inBlocks, useScrollAxis } from '../widgets/use-scroll-axis';
import { useSize } from '../widgets/use-size';
import { Wait } from '../widgets/Wait';
import { planeLayout, positionIn, wrappedLayout } from './grid-layout';
import type { Plane } from './PlanePicker';

const ROW_PIXELS = 22;
const CHARACTER_PIXELS = 6.7;
const MAX_ROWS_SHOWN = 14;
const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** The most characters that an exact value takes, so that no number is ever cut. */
function charactersFor(dtype: DType): number {
  const bytes = bytesOf(dtype);
  const byKind = {
    bool: 5,
    int: bytes === 8 ? 20 : 2 * bytes + 3,
    float: bytes === 8 ? 24 : 15,
    complex: bytes === 8 ? 31 : 49,
    string: 28,
    opaque: 0,
  };
  return Math.max(7, byKind[kindOf(dtype)]);
}

function cellText(cell: Cell | undefined): string {
  return typeof cell === 'object' ? cell.absent : visible(cell ?? '');
}

function cellClass(cell: Cell | undefined): string {
  if (typeof cell === 'object') return 'absent hatched';
  return /^(NaN|-?Inf)$/.test(cell ?? '') ? 'non-finite' : '';
}

interface Props {
  id: number;
  tensor: TensorDetail;
  plane: Plane;
  /** The marked cell. A new array scrolls to it. */
  focus: Shape | undefined;
  onFocus: (index: Shape) => void;
}

/** Scrolls over a plane of any size, reading only the cells near the screen. */
export function ValueGrid({ id, tensor: { shape, dtype, whole }, plane, focus, onFocus }: Props): ReactNode {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { width, height } = useSize(element);
  const cellPixels = Math.ceil(charactersFor(dtype) * CHARACTER_PIXELS) + 10;
  const gutter = Math.ceil(String(shape.at(shape.length < 2 ? 0 : plane.rowAxis) ?? 0).length * CHARACTER_PIXELS) + 16;
  const layout = shape.length < 2 ? wrappedLayout(shape, (width - gutter) / cellPixels) : planeLayout(shape, plane);
  const down = useScrollAxis(element, 'y', {
    count: layout.rows,
    itemPixels: ROW_PIXELS,
    viewPixels: height - ROW_PIXELS,
  });
  const across = useScrollAxis(element, 'x', {
    count: layout.columns,
    itemPixels: cellPixels,
    viewPixels: width - gutter,
  });
  const box = layout.boxOf(inBlocks(down.first, down.end, 16), inBlocks(across.first, across.end, 4));
  const answer = useAnswer('cells', [id, box], { keep: true, enabled: width > 0, version: whole });

  const cellAt = (index: Shape | undefined): Cell | undefined => {
    const position = answer.data && index && positionIn(answer.data.box, index);
    return position === undefined ? undefined : answer.data?.cells[position];
  };
  const reveal = useEffectEvent((index: Shape): void => {
    const [row, column] = layout.cellOf(index);
    down.reveal(row);
    across.reveal(column);
  });
  const laidOut = width > 0;
  useEffect(() => {
    if (focus && laidOut) reveal(focus);
  }, [focus, laidOut]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const [row, column] = focus ? layout.cellOf(focus).map((at, axis) => at + step[axis]) : [down.first, across.first];
    const index =
      row >= 0 && row < layout.rows && column >= 0 && column < layout.columns ? layout.indexAt(row, column) : undefined;
    if (index) onFocus(index);
  };

  const columns = indices(across.end - across.first).map((offset) => across.first + offset);
  const line = (label: string, cells: ReactNode): ReactNode => (
    <>
      <div className="gutter" role="rowheader" style={{ width: gutter }}>
        {label || <span className="spoken">index</span>}
      </div>
      <div className="cells" style={{ translate: `${-across.shift}px`, gridAutoColumns: cellPixels }}>
        {cells}
      </div>
    </>
  );
  const sideways = layout.columns * cellPixels > width - gutter;
  const marked = focus && layout.indexAt(...layout.cellOf(focus));
  return (
    <>
      <div
        className="boxed"
        style={{ height: ROW_PIXELS * (1 + Math.min(layout.rows, MAX_ROWS_SHOWN)) + (sideways ? 14 : 2) }}
      >
        <div ref={setElement} className="value-grid" role="grid" tabIndex={0} aria-label="Values" onKeyDown={onKeyDown}>
          <div style={{ height: down.pixels + ROW_PIXELS, width: across.pixels + gutter, minWidth: '100%' }}>
            <div
              className={dtype === 'string' ? 'value-view words' : 'value-view'}
              style={{ width, height: Math.min(height, down.pixels + ROW_PIXELS) }}
            >
              <div className="value-row value-head" role="row">
                {line(
                  '',
                  columns.map((column) => (
                    <div key={column} role="columnheader">
                      {layout.columnLabel(column)}
                    </div>
                  )),
                )}
              </div>
              {indices(down.end - down.first).map((offset) => {
                const row = down.first + offset;
                const cells = columns.map((column) => {
                  const index = layout.indexAt(row, column);
                  const cell = cellAt(index);
                  return (
                    index && (
                      <div
                        key={column}
                        role="gridcell"
                        className={cellClass(cell)}
                        aria-selected={marked !== undefined && sameShape(index, marked)}
                        onClick={() => onFocus(index)}
                      >
                        {cellText(cell)}
                      </div>
                    )
                  );
                });
                return (
                  <div key={row} className="value-row" role="row" style={{ translate: `0 ${-down.shift}px` }}>
                    {line(layout.rowLabel(row), cells)}
                  </div>
                );
              })}
            </div>
          </div>
        </div>
      </div>
      {marked && cellAt(marked) !== undefined && (
        <output className="mono marked-value">
          {shapeText(marked)} = {cellText(cellAt(marked))}
        </output>
      )}
      {answer.error && <Wait on={answer} doing="Reading" />}
    </>
  );
}
