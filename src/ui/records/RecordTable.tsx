import { useMemo, useState, type ReactNode } from 'react';
import type { CheckedRow } from '../../client/types';
import { baseName } from '../../core/io/paths';
import { grouped } from '../../core/text/humanize';
import type { RecordSummary } from '../../core/model/records';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { column, DataTable, FIRST_ROWS, type Column } from '../widgets/DataTable';
import { visible } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';
import { changeRecordQuery } from './actions';
import type { RecordList } from './use-record-list';

const NO_ROWS: CheckedRow[] = [];

export interface RecordListProps {
  summary: RecordSummary;
  /** The dataset check has found something. */
  hasDefects: boolean;
  list: RecordList;
}

export function labelText({ labels }: CheckedRow): string {
  return labels
    ? visible(labels.first.join(', ')) + (labels.count > labels.first.length ? `, … (${labels.count})` : '')
    : '';
}

function words(id: string, grow: number, text: (row: CheckedRow) => string, unsorted = false): Column<CheckedRow> {
  return column(id, id, { width: 90, grow, words: true, unsorted }, (row) => (
    <span className="clip" title={text(row)}>
      {text(row)}
    </span>
  ));
}

export function defectText({ defects = [], original = 0 }: CheckedRow): string {
  return defects
    .map((defect) => (defect === 'duplicate' ? `same as ${grouped(original)}` : defect.replace('-', ' ')))
    .join(', ');
}

export function defectTone({ defects }: CheckedRow): string {
  return defects?.[0] === 'duplicate' ? 'warn' : 'bad';
}

type Shown = Pick<RecordSummary, 'hasKeys' | 'hasNames' | 'hasText' | 'hasParts' | 'hasFeatures'> & {
  hasDefects: boolean;
  hasShards: boolean;
};

function columnsFor({
  hasKeys,
  hasNames,
  hasText,
  hasParts,
  hasFeatures,
  hasDefects,
  hasShards,
}: Shown): Column<CheckedRow>[] {
  const keys = column<CheckedRow>('key', 'key', { width: 96 }, ({ key }) => (
    <span className="clip">{visible(key ?? '')}</span>
  ));
  const defects = column<CheckedRow>('check', 'check', { width: 130, words: true, unsorted: true }, (row) => (
    <span className={`clip ${defectTone(row)}`} title={defectText(row)}>
      {defectText(row)}
    </span>
  ));
  const split = column<CheckedRow>('parts', 'parts', { width: 56, unsorted: true }, ({ parts }) => (
    <span className={parts === 1 ? 'muted' : undefined}>{parts}</span>
  ));
  const files = column<CheckedRow>('file', 'file', { width: 170, words: true, unsorted: true }, ({ file }) => (
    <span className="clip-start" title={visible(file)}>
      <bdi>{visible(baseName(file))}</bdi>
    </span>
  ));
  return [
    column('number', 'number', { width: 92 }, ({ number }) => <span className="muted">{grouped(number)}</span>),
    ...(hasKeys ? [keys] : []),
    ...(hasShards ? [files] : []),
    column('offset', 'offset', { width: 124, unsorted: true }, ({ offset }) => grouped(offset)),
    column('length', 'length', { width: 92 }, ({ length }) =>
      length === undefined ? <span className="bad">no record</span> : grouped(length),
    ),
    ...(hasParts ? [split] : []),
    ...(hasDefects ? [defects] : []),
    words('labels', 1, labelText),
    ...(hasNames ? [words('name', 2, ({ name }) => visible(name ?? ''))] : []),
    ...(hasFeatures ? [words('features', 8, ({ features }) => visible(features ?? ''), true)] : []),
    ...(hasText ? [words('text', 8, ({ text }) => visible(text ?? ''))] : []),
  ];
}

export function RecordTable({
  summary,
  hasDefects,
  list: { query, count, selected, onSelect },
}: RecordListProps): ReactNode {
  const [[start, end], setRange] = useState(FIRST_ROWS);
  const sort = useView((view) => view.recordQuery.sort);
  const { hasKeys, hasNames, hasText, hasParts, hasFeatures } = summary;
  const hasShards = summary.shards > 1;
  const columns = useMemo(
    () => columnsFor({ hasKeys, hasNames, hasText, hasParts, hasFeatures, hasDefects, hasShards }),
    [hasKeys, hasNames, hasText, hasParts, hasFeatures, hasDefects, hasShards],
  );
  const answer = useAnswer('recordRows', [start, end, query], { live: true, keep: true });
  const rows = answer.data ?? NO_ROWS;
  return (
    <>
      {answer.error && <Wait on={answer} doing="Reading" />}
      <DataTable
        label="Records"
        columns={columns}
        total={count}
        page={{ start: rows.at(0)?.position ?? 0, rows }}
        onRange={setRange}
        sorting={{
          id: sort.column,
          desc: sort.descending,
          onChange: (id, descending) => changeRecordQuery({ sort: { column: id as typeof sort.column, descending } }),
        }}
        isSelected={({ position }) => position === selected?.index}
        onPick={onSelect}
        reveal={selected}
      />
    </>
  );
}
