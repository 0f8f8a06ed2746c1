import {
  createColumnHelper,
  rowSortingFeature,
  tableFeatures,
  useTable,
  type ColumnDef,
  type RowData,
} from '@tanstack/react-table';
import {
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { indices, sumOf } from '../../core/collections';
import { Icon } from './Icon';
import { inBlocks, useScrollAxis, type Range } from './use-scroll-axis';
import { useSize } from './use-size';

const ROW_PIXELS = 25;
const BLOCK_ROWS = 32;
export const FIRST_ROWS: Range = [0, 2 * BLOCK_ROWS];

/** The width of a column of numbers with so many characters. In the table's font, no digit or sign is wider than this. */
export function numberWidth(characters: number): number {
  return Math.ceil(8 + 7.5 * characters);
}

interface Layout {
  width: number;
  /** Its share of the spare width. */
  grow?: number;
  /** Words go to the left, and numbers to the right. */
  words?: boolean;
  hint?: string;
  unsorted?: boolean;
}

// The engine sorts, filters and pages. The table sees only the rows near the screen.
const features = tableFeatures({ rowSortingFeature });

export interface Column<Row extends RowData> {
  definition: ColumnDef<typeof features, Row>;
  layout: Layout;
  cell: (row: Row) => ReactNode;
}

export function column<Row extends RowData>(
  id: string,
  header: string,
  layout: Layout,
  cell: (row: Row) => ReactNode,
): Column<Row> {
  const definition = createColumnHelper<typeof features, Row>().accessor((): unknown => null, {
    id,
    header,
    enableSorting: !layout.unsorted,
    sortDescFirst: !layout.words,
  });
  return { definition, layout, cell };
}

const cellClass = ({ words }: Layout): string => (words ? 'cell' : 'cell number');

/** Drawn again only when the row changes, and not at every scroll or step of a scan. */
function Cells<Row extends RowData>({ row, columns }: { row: Row; columns: Column<Row>[] }): ReactNode {
  return useMemo(
    () =>
      columns.map(({ definition, layout, cell }) => (
        <div key={definition.id} className={cellClass(layout)} role="gridcell">
          {cell(row)}
        </div>
      )),
    [row, columns],
  );
}

interface Props<Row extends RowData> {
  label: string;
  columns: Column<Row>[];
  total: number;
  /** The rows at hand, from number `start` on. */
  page: { start: number; rows: Row[] };
  onRange: (range: Range) => void;
  sorting?: { id: string; desc: boolean; onChange: (id: string, desc: boolean) => void };
  isSelected: (row: Row) => boolean;
  /** The user moved to a row, from the row `previous`. */
  onPick: (index: number, previous: number, event: MouseEvent | KeyboardEvent) => void;
  onRowKey?: (row: Row, event: KeyboardEvent) => void;
  /** A new object scrolls to that row. */
  reveal?: { index: number };
}

/** A table of any length, with a keyboard cursor. */
export function DataTable<Row extends RowData>(props: Props<Row>): ReactNode {
  const { label, columns, total, page, sorting, isSelected, onPick, onRowKey, reveal } = props;
  const id = useId();
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { height } = useSize(element);
  const scroll = useScrollAxis(element, 'y', { count: total, itemPixels: ROW_PIXELS, viewPixels: height - ROW_PIXELS });
  // The cursor is where the user last put it, unless a row was revealed since.
  const [moved, setMoved] = useState<{ index: number; after?: typeof reveal }>({ index: 0 });
  const setCursor = (index: number): void => setMoved({ index, after: reveal });
  const cursor = Math.min((reveal && reveal !== moved.after ? reveal : moved).index, total - 1);

  const [from, to] = inBlocks(scroll.first, scroll.end, BLOCK_ROWS);
  const onRange = useEffectEvent(props.onRange);
  useEffect(() => onRange([from, Math.max(to, FIRST_ROWS[1])]), [from, to]);
  const onReveal = useEffectEvent(scroll.reveal);
  const laidOut = height > 0 && total > 0;
  useEffect(() => {
    if (reveal && laidOut) onReveal(reveal.index);
  }, [reveal, laidOut]);

  const sorted = sorting ? [{ id: sorting.id, desc: sorting.desc }] : [];
  const table = useTable({
    features,
    columns: useMemo(() => columns.map(({ definition }) => definition), [columns]),
    data: page.rows,
    manualSorting: true,
    enableSorting: sorting !== undefined,
    enableSortingRemoval: false,
    enableMultiSort: false,
    state: { sorting: sorted },
    onSortingChange(update) {
      const [next] = typeof update === 'function' ? update(sorted) : update;
      sorting?.onChange(next.id, next.desc);
    },
  });
  const rowAt = (index: number): Row | undefined =>
    index >= page.start ? page.rows.at(index - page.start) : undefined;

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== element) return;
    const screen = Math.max(1, scroll.end - scroll.first - 1);
    const steps: Partial<Record<string, number>> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: screen,
      PageUp: -screen,
      End: total,
      Home: -total,
    };
    const step = steps[event.key];
    const row = rowAt(cursor);
    if (step === undefined || total === 0) return row && onRowKey?.(row, event);
    event.preventDefault();
    const next = Math.max(0, Math.min(total - 1, cursor + step));
    setCursor(next);
    scroll.reveal(next);
    onPick(next, cursor, event);
  };

  const layouts = columns.map(({ layout }) => layout);
  const grid = {
    gridTemplateColumns: layouts
      .map(({ width, grow }) => (grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`))
      .join(' '),
  };
  const cursorShown = cursor >= scroll.first && cursor < scroll.end;
  return (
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
      <div style={{ height: scroll.pixels + ROW_PIXELS, minWidth: sumOf(layouts, ({ width }) => width) }}>
        <div className="data-view" style={{ height: Math.min(height, scroll.pixels + ROW_PIXELS) }}>
          <div className="data-row data-head" role="row" aria-rowindex={1} style={grid}>
            {table.getFlatHeaders().map((header, index) => {
              const direction = header.column.getIsSorted();
              const title = <table.FlexRender header={header} />;
              return (
                <div
                  key={header.id}
                  className={cellClass(layouts[index])}
                  role="columnheader"
                  title={layouts[index].hint}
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
                  aria-selected={row !== undefined && isSelected(row)}
                  style={grid}
                  onClick={(event) => {
                    setCursor(index);
                    onPick(index, cursor, event);
                  }}
                >
                  {row && <Cells row={row} columns={columns} />}
                </div>
              );
            })}
          </div>
        </div>
      </div>
    </div>
  );
}
