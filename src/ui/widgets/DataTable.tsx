import {
  flexRender,
  functionalUpdate,
  useTable,
  type Cell,
  type Column as TableColumn,
  type RowData,
} from '@tanstack/react-table';
import {
  memo,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useState,
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { clamp } from '../../core/clamp';
import { indices } from '../../core/collections';
import { features, type Column, type Features } from '../table/column';
import { chooseForColumn, columnState, useColumnChoices } from '../table/column-choices';
import { ColumnMenu } from '../table/ColumnMenu';
import { moveOfKey } from './arrow-keys';
import { Icon } from './Icon';
import { inBlocks, useScrollAxis, type Range } from './use-scroll-axis';
import { useSize } from './use-size';

const ROW_PIXELS = 25;
const MENU_PIXELS = 22;
const BLOCK_ROWS = 32;
export const FIRST_ROWS: Range = [0, 2 * BLOCK_ROWS];

function placed<Row extends RowData>(column: TableColumn<Features, Row>): { className: string; style?: CSSProperties } {
  const className = column.columnDef.meta?.words ? 'cell' : 'cell number';
  return column.getIsPinned()
    ? { className: `${className} pinned`, style: { left: column.getStart('start') } }
    : { className };
}

interface CellsProps<Row extends RowData> {
  row: Row;
  cells: () => Cell<Features, Row>[];
  /** A new object whenever the columns change. */
  layout: object;
}

/** Drawn again only when the row or the columns change, and not at every scroll or step of a scan. */
const Cells = memo(
  <Row extends RowData>({ cells }: CellsProps<Row>) =>
    cells().map((cell) => (
      <div key={cell.column.id} role="gridcell" {...placed(cell.column)}>
        {flexRender(cell.column.columnDef.cell, cell.getContext())}
      </div>
    )),
  (before, now) => before.row === now.row && before.layout === now.layout,
) as <Row extends RowData>(props: CellsProps<Row>) => ReactNode;

const NO_ROWS = { start: 0, rows: [] };

interface Sort<Id> {
  column: Id;
  descending: boolean;
}

interface Props<Row extends RowData, Id> {
  label: string;
  columns: Column<Row>[];
  total: number;
  /** The rows at hand, from number `start` on. */
  page: { start: number; rows: Row[] } | undefined;
  onRange: (range: Range) => void;
  /** The caller sorts. Without this, no heading can be clicked. */
  sort?: Sort<Id>;
  onSort?: (sort: Sort<Id>) => void;
  isSelected?: (row: Row) => boolean;
  /** With it, the cursor stays on its row when a scan or a sort moves that. */
  keyOf?: (row: Row) => unknown;
  /** The user moved to a row, from the row `previous`. */
  onPick?: (index: number, previous: number, event: MouseEvent | KeyboardEvent) => void;
  onRowKey?: (row: Row, event: KeyboardEvent) => void;
  /** A new object scrolls to that row. */
  reveal?: { index: number };
}

/** A table of any length, with a keyboard cursor. */
export function DataTable<Row extends RowData, Id extends string>(props: Props<Row, Id>): ReactNode {
  const { label, columns, total, page = NO_ROWS, sort, onSort, isSelected, keyOf, onPick, onRowKey, reveal } = props;
  const id = useId();
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { width, height } = useSize(element);
  const scroll = useScrollAxis(element, 'y', { count: total, itemPixels: ROW_PIXELS, viewPixels: height - ROW_PIXELS });
  // The cursor is where the user last put it, unless a row was revealed since.
  const [moved, setMoved] = useState<{ index: number; key?: unknown; after?: typeof reveal }>({ index: 0 });
  const rowAt = (index: number): Row | undefined =>
    index >= page.start ? page.rows.at(index - page.start) : undefined;
  const setCursor = (index: number): void => {
    const row = rowAt(index);
    setMoved({ index, key: row && keyOf?.(row), after: reveal });
  };
  const followed = moved.key === undefined ? -1 : page.rows.findIndex((row) => keyOf?.(row) === moved.key);
  const kept = followed < 0 ? moved.index : page.start + followed;
  const cursor = Math.min(reveal && reveal !== moved.after ? reveal.index : kept, total - 1);

  const [from, to] = inBlocks(scroll.first, scroll.end, BLOCK_ROWS);
  const onRange = useEffectEvent(props.onRange);
  useEffect(() => onRange([from, Math.max(to, FIRST_ROWS[1])]), [from, to]);
  const onReveal = useEffectEvent(scroll.reveal);
  // The row may be known before the rows around it have arrived.
  const isDue = height > 0 && reveal !== undefined && reveal.index < total && reveal !== moved.after;
  useEffect(() => {
    if (reveal && isDue) onReveal(reveal.index);
  }, [reveal, isDue]);

  const sorted = sort ? [{ id: sort.column, desc: sort.descending }] : [];
  const choices = useColumnChoices((all) => all[label]);
  const needed = sort?.column;
  const layout = useMemo(
    () => columnState(columns, choices ?? {}, width - MENU_PIXELS, needed),
    [columns, choices, width, needed],
  );
  const table = useTable({
    features,
    columns,
    data: page.rows,
    manualSorting: true,
    enableSorting: sort !== undefined,
    enableSortingRemoval: false,
    enableMultiSort: false,
    columnResizeMode: 'onChange',
    state: { sorting: sorted, ...layout },
    onColumnSizingChange(update) {
      for (const [column, size] of Object.entries(functionalUpdate(update, {})))
        chooseForColumn(label, column, { width: Math.round(size) });
    },
    onSortingChange(update) {
      const [next] = functionalUpdate(update, sorted);
      onSort?.({ column: next.id as Id, descending: next.desc });
    },
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== element) return;
    const screen = Math.max(1, scroll.end - scroll.first - 1);
    // Left and right belong to the row. Home and End go to the table's ends.
    const move = /^Arrow(Left|Right)$/.test(event.key) ? undefined : moveOfKey(event.key, screen);
    const row = rowAt(cursor);
    if (!move || total === 0) return row && onRowKey?.(row, event);
    event.preventDefault();
    const next = clamp(cursor + move[0] + move[1], 0, total - 1);
    setCursor(next);
    scroll.reveal(next);
    onPick?.(next, cursor, event);
  };

  const [{ headers }] = table.getHeaderGroups();
  const { rows } = table.getRowModel();
  const grid = { gridTemplateColumns: headers.map((header) => `${header.getSize()}px`).join(' ') };
  const cursorShown = cursor >= scroll.first && cursor < scroll.end;
  const body = (
    <div
      ref={setElement}
      className="data-table"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={total + 1}
      aria-activedescendant={cursorShown ? `${id}-${cursor}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: scroll.pixels + ROW_PIXELS, minWidth: table.getTotalSize() + MENU_PIXELS }}>
        <div className="data-view" style={{ height: Math.min(height, scroll.pixels + ROW_PIXELS) }}>
          <div className="data-row data-head" role="row" aria-rowindex={1} style={grid}>
            {headers.map((header) => {
              const direction = header.column.getIsSorted();
              const title = <table.FlexRender header={header} />;
              return (
                <div
                  key={header.id}
                  {...placed(header.column)}
                  role="columnheader"
                  title={header.column.columnDef.meta?.hint}
                  aria-sort={direction ? (direction === 'asc' ? 'ascending' : 'descending') : undefined}
                >
                  {header.column.getCanSort() ? (
                    <button onClick={header.column.getToggleSortingHandler()}>
                      {title}
                      {direction && <Icon name={direction === 'asc' ? 'up' : 'down'} />}
                    </button>
                  ) : (
                    title
                  )}
                  <span
                    className="resizer"
                    aria-hidden
                    onMouseDown={header.getResizeHandler()}
                    onTouchStart={header.getResizeHandler()}
                    onDoubleClick={() => chooseForColumn(label, header.column.id, { width: undefined })}
                  />
                </div>
              );
            })}
          </div>
          <div role="rowgroup" style={{ translate: `0 ${-scroll.shift}px` }}>
            {indices(scroll.end - scroll.first).map((line) => {
              const index = scroll.first + line;
              const row = rowAt(index);
              return (
                <div
                  key={index}
                  id={`${id}-${index}`}
                  className={index === cursor ? 'data-row cursor' : 'data-row'}
                  role="row"
                  aria-rowindex={index + 2}
                  aria-selected={Boolean(row && isSelected?.(row))}
                  style={grid}
                  onClick={(event) => {
                    setCursor(index);
                    onPick?.(index, cursor, event);
                  }}
                >
                  {row && <Cells row={row} cells={() => rows[index - page.start].getVisibleCells()} layout={layout} />}
                </div>
              );
            })}
          </div>
        </div>
      </div>
    </div>
  );
  return (
    <div className="data-frame">
      {body}
      {width > 0 && <ColumnMenu table={label} columns={columns} state={layout} left={width - MENU_PIXELS} />}
    </div>
  );
}
