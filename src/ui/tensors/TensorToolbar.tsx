import type { ReactNode } from 'react';
import { download } from '../../client/download';
import type { CheckpointOverview, TableFilter } from '../../client/types';
import { baseName } from '../../core/io/paths';
import { counted, grouped } from '../../core/text/humanize';
import { showFailure } from '../session/session';
import { ask } from '../session/use-answer';
import { changeQuery, selectTensor, useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Dropdown } from '../widgets/Dropdown';
import { Icon } from '../widgets/Icon';
import { focusTensorTable } from './focus-table';

/** The selection goes along: from a weight to its first part, and from a part to its weight. */
async function showStored(stored: boolean): Promise<void> {
  const { query, selection } = useView.getState();
  changeQuery({ stored, filter: { ...query.filter, dtype: '' } });
  const selected = selection.at(-1);
  if (selected === undefined) return;
  const { parts, partOf } = await ask('tensor', selected);
  const tensor = (stored ? parts?.at(0) : partOf)?.id ?? selected;
  selectTensor(tensor);
}

const FILTER_HELP = `Words that a name must have, -words that it must not, and one|other.
dtype:bf16, shape:4096x*, and comparisons such as std>0.1, nan>0, zeros>50% or values>=1M.`;

async function selectFirst(): Promise<void> {
  const { rows } = await ask('tablePage', { ...useView.getState().query, tree: false }, 0, 1);
  const tensor = rows.at(0)?.id;
  if (tensor === undefined) return;
  selectTensor(tensor);
  focusTensorTable();
}

export function TensorToolbar({
  checkpoint,
  listing,
  matching,
  undecided,
}: {
  checkpoint: CheckpointOverview;
  listing: Pick<CheckpointOverview, 'tensors' | 'dtypes'>;
  matching: number;
  undecided: number;
}): ReactNode {
  const query = useView((view) => view.query);
  const selected = useView((view) => view.selection.length);
  const { filter } = query;
  const changeFilter = (change: Partial<TableFilter>): void => changeQuery({ filter: { ...filter, ...change } });
  const exportCsv = async (): Promise<void> =>
    download(`${baseName(checkpoint.name)}.csv`, 'text/csv', await ask('tableCsv', query));

  return (
    <div className="toolbar row tensor-toolbar">
      <input
        aria-keyshortcuts="/"
        className="filter"
        type="search"
        aria-label="Filter by name"
        placeholder={filter.regex ? 'Filter by regular expression' : 'attn -bias std>0.1 dtype:bf16  ( / )'}
        title={filter.regex ? undefined : FILTER_HELP}
        spellCheck={false}
        value={filter.text}
        onChange={(event) => changeFilter({ text: event.target.value })}
        // A filter that fails is reported above the table.
        onKeyDown={({ key }) => key === 'Enter' && void selectFirst().catch(() => {})}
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
      <Dropdown
        aria-label="Filter by dtype"
        options={[
          ['', 'All dtypes'],
          ...listing.dtypes.map(({ name, tensors }) => [name, `${name} (${grouped(tensors)})`] as const),
        ]}
        value={filter.dtype}
        onChange={(dtype) => changeFilter({ dtype })}
      />
      <span className="muted clip">
        {matching < listing.tensors && `${grouped(matching)} of ${counted(listing.tensors, 'tensor')} `}
        {undecided > 0 && `(${grouped(undecided)} not yet scanned) `}
        {selected > 1 && `${grouped(selected)} selected`}
      </span>
      <span className="push" />
      {checkpoint.weights && (
        <Choice
          label="Show"
          options={['Weights', 'Stored']}
          value={query.stored ? 'Stored' : 'Weights'}
          onChange={(shown) => void showStored(shown === 'Stored').catch(showFailure)}
        />
      )}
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
