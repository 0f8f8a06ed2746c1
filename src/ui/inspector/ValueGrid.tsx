import { useState, type ReactNode } from 'react';
import type { Cell, TensorDetail, TensorView } from '../../client/types';
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { indices } from '../../core/collections';
import { isSelected } from '../../core/model/selection';
import { charactersFor } from '../../core/text/notation';
import { useAnswer } from '../session/use-answer';
import { visible } from '../../core/text/visible';
import { inBlocks, useScrollAxis } from '../widgets/use-scroll-axis';
import { useSize } from '../widgets/use-size';
import { Wait } from '../widgets/Wait';
import { planeLayout, positionIn, wrappedLayout } from './grid-layout';
import { useGridGestures } from '../values/use-grid-gestures';
import { useGridPosition } from '../values/use-grid-position';
import type { Position } from '../values/use-position';
import { useNotation } from '../values/ValueTools';

const ROW_PIXELS = 22;
const CHARACTER_PIXELS = 6.7;
const MAX_ROWS_SHOWN = 14;
/** More than any screen has room for. */
const MAX_ROWS_FILLED = 400;

function cellText(cell: Cell | undefined): string {
  return typeof cell === 'object' ? cell.absent : visible(cell ?? '');
}

function cellClass(cell: Cell | undefined): string {
  if (typeof cell === 'object') return 'absent hatched';
  return /^(NaN|-?Inf)$/.test(cell ?? '') ? 'non-finite' : '';
}

interface Props {
  view: TensorView;
  tensor: TensorDetail;
  position: Position;
  /** Fills the available height. */
  fills: boolean;
  onCopy: () => void;
}

/** Scrolls over a plane of any size, reading only the cells near the screen. */
export function ValueGrid({ view, tensor: { dtype, whole }, position, fills, onCopy }: Props): ReactNode {
  const { shape, plane, focus, selection } = position;
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { width, height } = useSize(element);
  const notation = useNotation(dtype);
  const cellPixels = Math.ceil(Math.max(7, charactersFor(dtype, notation)) * CHARACTER_PIXELS) + 10;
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
  const answer = useAnswer('cells', [view.tensor, box, { shape: view.shape, notation }], {
    keep: true,
    enabled: width > 0,
    version: whole,
  });

  const cellAt = (index: Shape | undefined): Cell | undefined => {
    if (answer.error) return { absent: 'missing' };
    const at = answer.data && index && positionIn(answer.data.box, index);
    return at === undefined ? undefined : answer.data?.cells[at];
  };
  useGridPosition(position, layout, { down, across }, width > 0 ? `${width} ${height} ${cellPixels}` : undefined);
  const gestures = useGridGestures(position, layout, { down, across }, onCopy);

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
        style={{
          height:
            ROW_PIXELS * (1 + Math.min(layout.rows, fills ? MAX_ROWS_FILLED : MAX_ROWS_SHOWN)) + (sideways ? 14 : 2),
        }}
      >
        <div
          ref={setElement}
          className="value-grid"
          role="grid"
          tabIndex={0}
          aria-label="Values"
          aria-multiselectable
          onKeyDown={gestures.onKeyDown}
        >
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
                  const isMarked = index && marked && sameShape(index, marked);
                  return (
                    index && (
                      <div
                        key={column}
                        role="gridcell"
                        className={isMarked ? `${cellClass(cell)} marked` : cellClass(cell)}
                        aria-selected={selection ? isSelected(selection, index) : Boolean(isMarked)}
                        {...gestures.forCell(index)}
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
      <div className="marked-line">
        {marked && cellAt(marked) !== undefined && (
          <output className="mono marked-value">
            {shapeText(marked)} = {cellText(cellAt(marked))}
          </output>
        )}
      </div>
      {answer.error && <Wait on={answer} doing="Reading" />}
    </>
  );
}
