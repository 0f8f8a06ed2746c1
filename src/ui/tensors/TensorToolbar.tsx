import type { ReactNode } from 'react';
import { download } from '../../client/download';
import type { CheckpointOverview, TableFilter } from '../../client/types';
import { baseName } from '../../core/io/paths';
import { counted, grouped } from '../../core/text/humanize';
import { showFailure } from '../session/session';
import { ask } from '../session/use-answer';
import { changeQuery, useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Icon } from '../widgets/Icon';

export function TensorToolbar({
  checkpoint,
  matching,
}: {
  checkpoint: CheckpointOverview;
  matching: number;
}): ReactNode {
  const query = useView((view) => view.query);
  const selected = useView((view) => view.selection.length);
  const { filter } = query;
  const changeFilter = (change: Partial<TableFilter>): void => changeQuery({ filter: { ...filter, ...change } });
  const exportCsv = async (): Promise<void> =>
    download(`${baseName(checkpoint.name)}.csv`, 'text/csv', await ask('tableCsv', query));

  return (
    <div className="toolbar row">
      <input
        aria-keyshortcuts="/"
        className="filter"
        type="search"
        aria-label="Filter by name"
        placeholder={filter.regex ? 'Filter by regular expression' : 'Filter by name  ( / )'}
        spellCheck={false}
        value={filter.text}
        onChange={(event) => changeFilter({ text: event.target.value })}
      />
      <button
        className="mono"
        aria-label="Regular expression"
        title="Regular expression"
        aria-pressed={filter.regex}
        onClick={() => changeFilter({ regex: !filter.regex })}
      >
        .*
      </button>
      <select
        aria-label="Filter by dtype"
        value={filter.dtype}
        onChange={(event) => changeFilter({ dtype: event.target.value })}
      >
        <option value="">All dtypes</option>
        {checkpoint.dtypes.map(({ name, tensors }) => (
          <option key={name} value={name}>
            {name} ({grouped(tensors)})
          </option>
        ))}
      </select>
      <span className="muted clip">
        {matching < checkpoint.tensors && `${grouped(matching)} of ${counted(checkpoint.tensors, 'tensor')} `}
        {selected > 1 && `${grouped(selected)} selected`}
      </span>
      <span className="push" />
      <Choice
        label="Layout"
        options={['Flat', 'Tree']}
        value={query.tree ? 'Tree' : 'Flat'}
        onChange={(layout) => changeQuery({ tree: layout === 'Tree' })}
      />
      <button title="Save the filtered table as CSV" onClick={() => void exportCsv().catch(showFailure)}>
        <Icon name="download" />
        CSV
      </button>
    </div>
  );
}
