import { useMemo, useState, type ReactNode } from 'react';
import type { AdapterRow, AdapterView, WeightChange } from '../../client/types';
import { figure, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { ConvertButton } from '../convert/ConvertButton';
import { ModelPicker } from '../convert/ModelPicker';
import { useAnswer } from '../session/use-answer';
import { useView, usePaneState } from '../session/view';
import { column, type Column } from '../table/column';
import { DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { Facts, Name } from '../widgets/labels';
import { Wait } from '../widgets/Wait';
import './adapter.css';
import { sortedRows, type Figure, type Row } from './sorting';

const FIRST_SORT = { column: 'name', descending: false };

export function AdapterTab(): ReactNode {
  const { serial } = useView((view) => view.otherModels);
  const menu = useAnswer('modelMenu', ['partner'], { keep: true, version: serial });
  const chosen = menu.data?.chosen !== undefined;
  const view = useAnswer('adapterView', [], { version: serial, keep: true });
  const [allowed, setAllowed] = useState<number>();
  const mustAsk = chosen && Boolean(view.data?.download) && allowed !== serial;
  const changes = useAnswer('adapterChanges', [], {
    version: serial,
    enabled: chosen && !menu.busy && !view.busy && !mustAsk,
  });
  return (
    <div className="adapter">
      <div className="adapter-head">
        <Wait on={view} doing="Reading" />
        {view.data && <Description adapter={view.data} />}
        <div className="row wrap">
          <ModelPicker purpose="partner" />
          {chosen && <ConvertButton testId="merge">Merge…</ConvertButton>}
          <span className="muted">
            {chosen
              ? 'Each change is over all values, before the sum is rounded. The plan of a merge estimates what rounding loses.'
              : 'With its base, the table shows how much each weight changes.'}
          </span>
        </div>
        <Wait
          on={{ ...changes, allow: mustAsk ? () => setAllowed(serial) : undefined }}
          doing="Measuring the changes"
          bytes={view.data?.download}
        />
      </div>
      {view.data && <Changes rows={view.data.rows} changes={changes.data} />}
    </div>
  );
}

function Description({
  adapter: { method, ranks, alphas, targets, base, refusal },
}: {
  adapter: AdapterView;
}): ReactNode {
  const facts = {
    Method: method,
    Rank: listed(ranks.map(String)),
    Alpha: listed(alphas.map(String)),
    Targets: listed(targets, 16),
    'Trained on': base,
  };
  return (
    <>
      <Facts facts={Object.entries(facts)} />
      {refusal && <p className="note warning">It cannot be merged: {visible(refusal)}.</p>}
    </>
  );
}

function columnsFor(greatest: number | undefined): Column<Row>[] {
  const numbers = (id: Figure, header: string, hint?: string): Column<Row> =>
    column(id, header, { width: 96, hint }, ({ [id]: value, nonFinite }) =>
      id === 'relativeL2' && nonFinite ? (
        <span className="bad">NaN or Inf</span>
      ) : typeof value === 'number' ? (
        figure(value, 4)
      ) : (
        <span className="muted">–</span>
      ),
    );
  const bar = column<Row>('bar', '', { width: 160, grow: 1, words: true, unsorted: true }, ({ relativeL2 }) =>
    relativeL2 && greatest ? (
      <span className="label-bar" style={{ width: `${(100 * relativeL2) / greatest}%` }} />
    ) : null,
  );
  return [
    column('name', 'weight', { width: 260, grow: 1, words: true }, ({ name, rank }) => (
      <>
        <Name text={name} />
        {rank === undefined && <span className="badge neutral">replaced</span>}
      </>
    )),
    numbers('rank', 'rank'),
    numbers('alpha', 'alpha'),
    numbers('scale', 'scale', 'What B @ A is multiplied by'),
    ...(greatest === undefined ? [] : [numbers('relativeL2', 'change', '‖merged − base‖ / ‖base‖'), bar]),
  ];
}

function Changes({ rows, changes }: { rows: AdapterRow[]; changes: WeightChange[] | undefined }): ReactNode {
  const [[start, end], setRange] = useState(FIRST_ROWS);
  const [sort, setSort] = usePaneState('adapter sort', FIRST_SORT);
  const sorted = useMemo(() => sortedRows(changes ?? rows, sort.column, sort.descending), [rows, changes, sort]);
  const columns = useMemo(
    () => columnsFor(changes?.reduce((max, { relativeL2 }) => Math.max(max, relativeL2 ?? 0), 0)),
    [changes],
  );
  const page = useMemo(() => ({ start, rows: sorted.slice(start, end) }), [sorted, start, end]);
  return (
    <DataTable
      label="Adapted weights"
      columns={columns}
      total={sorted.length}
      page={page}
      onRange={setRange}
      sort={sort}
      onSort={setSort}
    />
  );
}
