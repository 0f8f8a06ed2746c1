import { useId, useState, type ReactNode } from 'react';
import { counted } from '../../core/text/humanize';
import { Icon } from '../widgets/Icon';
import { MIN_COLUMN_PIXELS } from './column';
import { chooseForColumn, useColumnChoices, type ColumnState } from './column-choices';

interface Props {
  table: string;
  columns: { id: string; header: string }[];
  state: ColumnState;
  left: number;
}

export function ColumnMenu({
  table,
  columns,
  state: { columnSizing, columnVisibility, columnPinning },
  left,
}: Props): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  const hidden = columns.filter((column) => !columnVisibility[column.id]).length;
  const title = `Choose the columns${hidden > 0 ? ` (${counted(hidden, 'is', 'are')} hidden)` : ''}`;
  return (
    <>
      <button className="quiet column-button" style={{ left }} popoverTarget={id} aria-label={title} title={title}>
        {hidden > 0 ? `+${hidden}` : <Icon name="columns" />}
      </button>
      <div
        id={id}
        popover="auto"
        className="column-menu"
        role="group"
        aria-label="Columns"
        onBeforeToggle={({ newState }) => setOpen(newState === 'open')}
      >
        {open && (
          <>
            <span className="muted">show</span>
            <span className="muted">pin</span>
            <span className="muted">width</span>
            {columns.map(({ id: column, header }, at) => (
              <div key={column}>
                <label className="row">
                  <input
                    type="checkbox"
                    disabled={at === 0}
                    checked={columnVisibility[column]}
                    onChange={({ target }) => chooseForColumn(table, column, { shown: target.checked })}
                  />
                  {header}
                </label>
                <input
                  type="checkbox"
                  aria-label={`Pin ${header}`}
                  checked={columnPinning.start.includes(column)}
                  onChange={({ target }) => chooseForColumn(table, column, { pinned: target.checked })}
                />
                <input
                  type="range"
                  aria-label={`Width of ${header}`}
                  min={MIN_COLUMN_PIXELS}
                  max={at === 0 ? 900 : 300}
                  step={4}
                  value={columnSizing[column]}
                  onChange={({ target }) => chooseForColumn(table, column, { width: target.valueAsNumber })}
                />
              </div>
            ))}
            <button onClick={() => useColumnChoices.setState({ [table]: undefined })}>Reset the columns</button>
          </>
        )}
      </div>
    </>
  );
}
