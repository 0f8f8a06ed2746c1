import { useMemo, useState, type ReactNode } from 'react';
import type { CheckedRow } from '../../client/types';
import { baseName } from '../../core/io/paths';
import { grouped } from '../../core/text/humanize';
import type { RecordSummary } from '../../core/model/records';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { column, type Column } from '../table/column';
import { DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { visible } from '../../core/text/visible';
import { Clipped, Name } from '../widgets/labels';
import { Wait } from '../widgets/Wait';
import { changeRecordQuery } from './actions';
import type { RecordList } from './use-record-list';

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
  return column(id, id, { width: 90, grow, words: true, unsorted }, (row) => <Clipped text={text(row)} />);
}

export function defectText({ defects = [], original = 0 }: CheckedRow): string {
  return defects
    .map((defect) => (defect === 'duplicate' ? `same as ${grouped(original)}` : defect.replace('-', ' ')))
    .join(', ');
}

export function defectTone({ defects }: CheckedRow): string {
  return defects?.[0] === 'duplicate' ? 'warn' : 'bad';
}

function columnsFor(
  has: Record<'keys' | 'names' | 'text' | 'parts' | 'features' | 'defects' | 'shards', boolean>,
): Column<CheckedRow>[] {
  const keys = column<CheckedRow>('key', 'key', { width: 96 }, ({ key }) => (
    <span className="clip">{visible(key ?? '')}</span>
  ));
  const defects = column<CheckedRow>('check', 'check', { width: 130, words: true, unsorted: true }, (row) => (
    <Clipped className={defectTone(row)} text={defectText(row)} />
  ));
  const split = column<CheckedRow>('parts', 'parts', { width: 56, unsorted: true }, ({ parts }) => (
    <span className={parts === 1 ? 'muted' : undefined}>{parts}</span>
  ));
  const files = column<CheckedRow>('file', 'file', { width: 170, words: true, unsorted: true }, ({ file }) => (
    <Name text={baseName(file)} title={file} />
  ));
  return [
    column('number', 'number', { width: 92 }, ({ number }) => <span className="muted">{grouped(number)}</span>),
    ...(has.keys ? [keys] : []),
    ...(has.shards ? [files] : []),
    column('offset', 'offset', { width: 124, unsorted: true }, ({ offset }) => grouped(offset)),
    column('length', 'length', { width: 92 }, ({ length }) =>
      length === undefined ? <span className="bad">no record</span> : grouped(length),
    ),
    ...(has.parts ? [split] : []),
    ...(has.defects ? [defects] : []),
    words('labels', 1, labelText),
    ...(has.names ? [words('name', 2, ({ name }) => name ?? '')] : []),
    ...(has.features ? [words('features', 8, ({ features }) => features ?? '', true)] : []),
    ...(has.text ? [words('text', 8, ({ text }) => text ?? '')] : []),
  ];
}

export function RecordTable({
  summary,
  hasDefects,
  list: { query, count, selected, onSelect },
}: RecordListProps): ReactNode {
  const [[start, end], setRange] = useState(FIRST_ROWS);
  const sort = useView((view) => view.recordQuery.sort);
  const { hasKeys: keys, hasNames: names, hasText: text, hasParts: parts, hasFeatures: features } = summary;
  const shards = summary.shards > 1;
  const columns = useMemo(
    () => columnsFor({ keys, names, text, parts, features, shards, defects: hasDefects }),
    [keys, names, text, parts, features, shards, hasDefects],
  );
  const answer = useAnswer('recordRows', [start, end, query], { live: true, keep: true });
  const rows = answer.data;
  return (
    <>
      {answer.error && <Wait on={answer} doing="Reading" />}
      <DataTable
        label="Records"
        columns={columns}
        total={count}
        page={rows && { start: rows.at(0)?.position ?? 0, rows }}
        onRange={setRange}
        sort={sort}
        onSort={(next) => changeRecordQuery({ sort: next })}
        isSelected={({ position }) => position === selected?.index}
        onPick={onSelect}
        reveal={selected}
      />
    </>
  );
}
