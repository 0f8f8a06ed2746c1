import { useEffect, useMemo, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import type { CheckpointOverview, TableQuery, TableRow } from '../../client/types';
import { showFailure } from '../session/session';
import { visible } from '../../core/text/visible';
import { ask, useAnswer } from '../session/use-answer';
import { changeQuery, useView } from '../session/view';
import { DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { Wait } from '../widgets/Wait';
import { tensorColumns } from './columns';
import { TensorToolbar } from './TensorToolbar';

function setOpen({ expanded }: TableQuery, path: string, open: boolean): void {
  changeQuery({ expanded: [...expanded.filter(([other]) => other !== path), [path, open]] });
}

/** A plain pick selects one tensor. With Ctrl or ⌘ it adds or removes one, and with Shift it adds a run. */
async function pick(
  query: TableQuery,
  shown: TableRow | undefined,
  index: number,
  previous: number,
  event: MouseEvent | KeyboardEvent,
): Promise<void> {
  const from = event.shiftKey ? previous : index;
  // The session may have another row there by now, after a new sort or more of the scan.
  const { rows } =
    shown && from === index
      ? { rows: [shown] }
      : await ask('tablePage', query, Math.min(from, index), Math.max(from, index) + 1);
  const picked = (from > index ? rows.toReversed() : rows).flatMap(({ id }) => id ?? []);
  const group = rows.length === 1 ? rows[0].group : undefined;
  if (group && event.type === 'click') setOpen(query, rows[0].path, !group.open);
  if (picked.length === 0) return;
  const { selection } = useView.getState();
  const fresh = new Set(picked);
  const others = event.shiftKey || event.ctrlKey || event.metaKey ? selection.filter((id) => !fresh.has(id)) : [];
  const removing = !event.shiftKey && others.length > 0 && others.length < selection.length;
  useView.setState({ selection: removing ? others : [...others, ...picked] });
}

/** Opens the groups around the tensor, and switches between the weights and the stored tensors if it is among the others. */
async function rowShowing(query: TableQuery, tensor: number, canSwitch: boolean): Promise<number> {
  const index = await ask('tableRowOf', query, tensor);
  if (index >= 0 || !(canSwitch || query.tree)) return index;
  const { parts, partOf, name, displayName = name } = await ask('tensor', tensor);
  if (query.stored ? parts : partOf) changeQuery({ stored: !query.stored });
  const groups = Array.from(displayName.matchAll(/[./]/g), (match) => displayName.slice(0, match.index + 1));
  for (const path of query.tree ? groups : []) setOpen(useView.getState().query, path, true);
  return ask('tableRowOf', useView.getState().query, tensor);
}

async function copyNames(what: string | number[]): Promise<void> {
  const names = typeof what === 'string' ? [what] : await ask('tensorNames', what);
  await navigator.clipboard.writeText(names.map(visible).join('\n'));
}

export function TensorList({ checkpoint }: { checkpoint: CheckpointOverview }): ReactNode {
  const query = useView((view) => view.query);
  const selection = useView((view) => view.selection);
  const wanted = useView((view) => view.wanted);
  const [range, setRange] = useState(FIRST_ROWS);
  const [reveal, setReveal] = useState<{ index: number }>();
  const page = useAnswer('tablePage', [query, ...range], { live: true, keep: true });
  const listing = (!query.stored && checkpoint.weights) || checkpoint;
  const [dtype, shape] = [Math.max(...listing.dtypes.map(({ name }) => name.length)), listing.longestShape];
  const name = listing.longestName;
  const columns = useMemo(() => tensorColumns(query.tree, { name, dtype, shape }), [query.tree, name, dtype, shape]);
  const selected = useMemo(() => new Set(selection), [selection]);

  const hasWeights = checkpoint.weights !== undefined;
  const first = page.data?.rows.find(({ id }) => id !== undefined)?.id;
  useEffect(() => {
    if (first !== undefined && useView.getState().selection.length === 0) useView.setState({ selection: [first] });
  }, [first]);
  useEffect(
    () =>
      useView.subscribe(({ query: now }, { query: before }) => {
        if (now.filter !== before.filter || now.sort !== before.sort) setReveal({ index: 0 });
      }),
    [],
  );
  // Also on coming back from another tab, which would otherwise lose the place.
  useEffect(() => {
    const view = useView.getState();
    const tensor = view.selection.at(-1);
    if (tensor === undefined) return;
    // A filter that fails is reported above the table.
    rowShowing(view.query, tensor, hasWeights).then(
      (index) => index >= 0 && setReveal({ index }),
      () => {},
    );
  }, [wanted, hasWeights, query.tree]);

  const onRowKey = ({ group, path }: TableRow, event: KeyboardEvent): void => {
    if (event.key === 'c' && (event.ctrlKey || event.metaKey)) copyNames(group ? path : selection).catch(showFailure);
    if (!group || !['ArrowLeft', 'ArrowRight', 'Enter', ' '].includes(event.key)) return;
    event.preventDefault();
    setOpen(query, path, event.key.startsWith('Arrow') ? event.key === 'ArrowRight' : !group.open);
  };

  return (
    <>
      <TensorToolbar
        checkpoint={checkpoint}
        listing={listing}
        matching={page.data?.matching ?? listing.tensors}
        undecided={page.data?.undecided ?? 0}
      />
      {page.error && <Wait on={page} doing="Filtering" />}
      <DataTable
        label="Tensors"
        columns={columns}
        total={page.data?.total ?? 0}
        page={page.data}
        onRange={setRange}
        sort={query.sort}
        onSort={(sort) => changeQuery({ sort })}
        isSelected={({ id }) => id !== undefined && selected.has(id)}
        onPick={(index, previous, event) =>
          void pick(query, page.data?.rows[index - page.data.start], index, previous, event).catch(showFailure)
        }
        keyOf={({ id, path }) => id ?? path}
        onRowKey={onRowKey}
        reveal={reveal}
      />
      {page.data?.total === 0 && <p className="no-match muted">No tensor matches the filter.</p>}
    </>
  );
}
