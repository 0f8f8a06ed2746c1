import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import type { MapRow } from '../../client/types';
import { clamp } from '../../core/clamp';
import { HEAT_MARKS } from '../../core/model/heat-marks';
import { SavePicture } from '../charts/SavePicture';
import { colourAt, MARKS, RAMPS, type Rgb } from '../heat/paint';
import { moveOfKey } from '../widgets/arrow-keys';
import { useColourScheme } from '../widgets/use-media';
import { useSize } from '../widgets/use-size';
import './maps.css';

const ROW_HEIGHT = 20;
const MAX_CELL_WIDTH = 72;
const MIN_TICK_GAP = 34;
const PAGE_ROWS = 10;

export interface Cursor {
  row: number;
  column: number;
}

interface Props<Row extends MapRow> {
  label: string;
  rows: Row[];
  /** The number that heads each column. None if there is only one. */
  columns: number[];
  /** What stands left and right of each row's cells, and above those. */
  before: { heading: ReactNode; of: (row: Row) => ReactNode };
  after?: { heading: ReactNode; of: (row: Row) => ReactNode };
  /** Drawn above the columns, given the middle of each. */
  above?: (middleOf: (column: number) => number, width: number) => ReactNode;
  marked?: Cursor;
  onPoint: (cursor: Cursor | undefined) => void;
  onPick: (cursor: Cursor) => void;
}

/** Rows of coloured cells, which the pointer and the arrow keys go over. */
export function CellMap<Row extends MapRow>({
  label,
  rows,
  columns,
  before,
  after,
  above,
  marked,
  onPoint,
  onPick,
}: Props<Row>): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [cursor, setCursor] = useState<Cursor>();
  const room = useSize(element).width;
  const count = Math.max(1, columns.length);
  const cellWidth = Math.min(MAX_CELL_WIDTH, room / count);
  const every = Math.ceil((MIN_TICK_GAP + 4 * String(columns.at(-1)).length) / (cellWidth || 1));
  const moveTo = (next: Cursor | undefined): void => {
    setCursor(next);
    onPoint(next);
  };
  const within = (row: number, column: number): Cursor => ({
    row: clamp(row, 0, rows.length - 1),
    column: clamp(column, 0, count - 1),
  });
  const under = ({ currentTarget, clientX, clientY }: MouseEvent): Cursor => {
    const { left, top } = currentTarget.getBoundingClientRect();
    return within(Math.floor((clientY - top) / ROW_HEIGHT), Math.floor((clientX - left) / cellWidth));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = moveOfKey(event.key, PAGE_ROWS);
    if (move) moveTo(cursor ? within(cursor.row + move[0], cursor.column + move[1]) : (marked ?? within(0, 0)));
    else if (event.key === 'Enter' && cursor) onPick(cursor);
    else return;
    event.preventDefault();
  };
  const frame = (at: Cursor | undefined, className: string): ReactNode =>
    at && (
      <span
        className={className}
        ref={(node) => {
          if (at === cursor && node?.parentElement?.matches(':focus-visible'))
            node.scrollIntoView({ block: 'nearest' });
        }}
        style={{ left: at.column * cellWidth, top: at.row * ROW_HEIGHT, width: cellWidth, height: ROW_HEIGHT }}
      />
    );
  const side = (of: (row: Row) => ReactNode): ReactNode =>
    rows.map((row, index) => (
      <li key={index} className="row" data-current={index === cursor?.row}>
        {of(row)}
      </li>
    ));

  return (
    <div className="cell-map">
      <div className="row map-heading">{before.heading}</div>
      <div ref={setElement} className="map-above">
        {room > 0 && above?.((column) => (column + 0.5) * cellWidth, count * cellWidth)}
        <div className="map-ticks muted" aria-hidden>
          {columns.map(
            (number, column) =>
              column % every === 0 && (
                <span key={column} style={{ left: (column + 0.5) * cellWidth }}>
                  {number}
                </span>
              ),
          )}
        </div>
      </div>
      <div className="row map-heading">
        {after?.heading}
        <SavePicture name={label} />
      </div>
      <ul aria-label={`Rows of ${label}`}>{side(before.of)}</ul>
      <div
        className="map-cells"
        style={{ width: count * cellWidth }}
        role="application"
        aria-label={`Map of ${label}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onBlur={() => moveTo(undefined)}
        onPointerMove={(event) => moveTo(under(event))}
        onPointerLeave={() => moveTo(undefined)}
        onClick={(event) => onPick(under(event))}
      >
        <Cells rows={rows} cellWidth={cellWidth} count={count} />
        {frame(marked, 'map-cursor marked')}
        {frame(cursor, 'map-cursor')}
      </div>
      <ul>{after && side(after.of)}</ul>
    </div>
  );
}

/** The middle of the heat map's ramp is the page's own shade, on which an ordinary cell would vanish. */
const MAP_RAMPS = { dark: RAMPS.dark.with(2, [52, 58, 69]), light: RAMPS.light.with(2, [226, 229, 234]) };

export function useMapRamp(): Rgb[] {
  return MAP_RAMPS[useColourScheme()];
}

function Cells({ rows, cellWidth, count }: { rows: MapRow[]; cellWidth: number; count: number }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const ramp = useMapRamp();
  const [width, height] = [count * cellWidth, rows.length * ROW_HEIGHT];
  useEffect(() => {
    const context = canvas.current?.getContext('2d');
    if (!context || width === 0) return;
    // A canvas has a greatest height.
    const density = Math.min(devicePixelRatio, 16_000 / height);
    Object.assign(context.canvas, { width: Math.ceil(width * density), height: Math.ceil(height * density) });
    context.scale(density, density);
    const [colour, gap] = [new Uint8ClampedArray(3), cellWidth > 5 ? 1 : 0];
    context.strokeStyle = `rgb(${ramp[2].join()})`;
    for (const [row, { cells }] of rows.entries()) {
      for (const [column, cell] of cells.entries()) {
        if (!cell) continue;
        const left = Math.round(column * cellWidth);
        const box = [
          left,
          row * ROW_HEIGHT + 1,
          Math.max(1, Math.round((column + 1) * cellWidth) - left - gap),
          ROW_HEIGHT - 2,
        ] as const;
        colourAt(ramp, cell.level ?? 0, colour, 0);
        context.fillStyle =
          MARKS.find(({ bit }) => cell.mark && bit === HEAT_MARKS[cell.mark])?.colour ?? `rgb(${colour.join()})`;
        // One that has no figure is only an outline.
        if (cell.mark || cell.level !== undefined) context.fillRect(...box);
        else context.strokeRect(box[0] + 0.5, box[1] + 0.5, box[2] - 1, box[3] - 1);
      }
    }
  }, [rows, cellWidth, ramp, width, height]);
  return <canvas ref={canvas} style={{ width, height }} />;
}
