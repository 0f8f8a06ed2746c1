import { useMemo, useState, type ReactNode } from 'react';
import { grouped } from '../../core/text/humanize';
import type { RecordRow, RecordSummary } from '../../core/model/records';
import { useAnswer } from '../session/use-answer';
import { column, DataTable, FIRST_ROWS, type Column } from '../widgets/DataTable';
import { visible } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';

const NO_ROWS: RecordRow[] = [];

export interface RecordListProps {
  summary: RecordSummary;
  /** A new object scrolls to that record. */
  selected: { index: number };
  onSelect: (record: number) => void;
}

export function labelText({ labels }: RecordRow): string {
  return labels ? labels.first.join(', ') + (labels.count > labels.first.length ? `, … (${labels.count})` : '') : '';
}

function words(id: string, grow: number, text: (row: RecordRow) => string): Column<RecordRow> {
  return column(id, id, { width: 90, grow, words: true }, (row) => (
    <span className="clip" title={text(row)}>
      {text(row)}
    </span>
  ));
}

function columnsFor(hasKeys: boolean, hasNames: boolean): Column<RecordRow>[] {
  const keys = column<RecordRow>('key', 'key', { width: 96 }, ({ key }) => (
    <span className="clip">{visible(key ?? '')}</span>
  ));
  return [
    column('number', 'number', { width: 92 }, ({ number }) => <span className="muted">{grouped(number)}</span>),
    ...(hasKeys ? [keys] : []),
    column('offset', 'offset', { width: 124 }, ({ offset }) => grouped(offset)),
    column('length', 'length', { width: 92 }, ({ length }) =>
      length === undefined ? <span className="bad">no record</span> : grouped(length),
    ),
    column('parts', 'parts', { width: 56 }, ({ parts }) => (
      <span className={parts === 1 ? 'muted' : undefined}>{parts}</span>
    )),
    words('labels', 1, labelText),
    ...(hasNames ? [words('name', 2, ({ name }) => visible(name ?? ''))] : []),
  ];
}

export function RecordTable({ summary, selected, onSelect }: RecordListProps): ReactNode {
  const [range, setRange] = useState(FIRST_ROWS);
  const { hasKeys, hasNames } = summary;
  const columns = useMemo(() => columnsFor(hasKeys, hasNames), [hasKeys, hasNames]);
  const answer = useAnswer('recordRows', range, { live: true, keep: true });
  const rows = answer.data ?? NO_ROWS;
  return (
    <>
      {answer.error && <Wait on={answer} doing="Reading" />}
      <DataTable
        label="Records"
        columns={columns}
        total={summary.count}
        page={{ start: rows.at(0)?.number ?? 0, rows }}
        onRange={setRange}
        isSelected={({ number }) => number === selected.index}
        onPick={onSelect}
        reveal={selected}
      />
    </>
  );
}
