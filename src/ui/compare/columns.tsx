import type { ReactNode } from 'react';
import type { PairRow } from '../../client/types';
import { dimensions } from '../../core/model/box';
import { figure, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { column, type Column, type ColumnSizing } from '../table/column';
import { Name } from '../widgets/labels';
import { digitsFor } from '../widgets/text';

/** Enough digits to tell a cosine from 1. */
export function cosineText(cosine: number): string {
  return figure(cosine, cosine === 1 ? 1 : Math.min(15, Math.max(4, digitsFor(1, 1 - Math.abs(cosine)))));
}

function metric(
  id: 'maxAbsDiff' | 'relativeL2' | 'cosine',
  header: string,
  layout: ColumnSizing,
  text: (value: number) => string,
): Column<PairRow> {
  return column(id, header, layout, ({ [id]: value, likeness, obstacle }) =>
    typeof value === 'number' ? (
      <span className={likeness === 'different' ? 'clip' : 'muted'} title={String(value)}>
        {text(value)}
      </span>
    ) : (
      <span className="muted">{likeness || obstacle ? '–' : '…'}</span>
    ),
  );
}

function Change({ row: { likeness, obstacle, relativeL2, nonFiniteChanges, share = 0 } }: { row: PairRow }): ReactNode {
  if (nonFiniteChanges) return <span className="badge error">NaN or Inf in {grouped(nonFiniteChanges)}</span>;
  if (likeness !== 'different' || !relativeL2) {
    return (
      <span className={obstacle ? 'clip warn' : likeness === 'different' ? undefined : 'muted'} title={obstacle}>
        {obstacle ?? likeness}
      </span>
    );
  }
  return (
    <span
      className="label-bar"
      role="img"
      aria-label="different"
      style={{ width: `${100 * Math.max(0.01, share)}%` }}
    />
  );
}

export const PAIR_COLUMNS: Column<PairRow>[] = [
  column('name', 'name', { width: 260, grow: 1, words: true }, ({ name, was }) => (
    <>
      <Name text={name} />
      {was !== undefined && (
        <span className="badge neutral" title={`In A it is ${visible(was)}`}>
          renamed
        </span>
      )}
    </>
  )),
  column('dtype', 'dtype', { width: 120, hideOrder: 2, words: true, unsorted: true }, ({ dtypes: [a, b] }) => (
    <span className={a === b ? 'muted clip' : 'clip'}>{a === b ? a : `${a} → ${b}`}</span>
  )),
  column('shape', 'shape', { width: 112, hideOrder: 3, unsorted: true }, ({ shape }) => (
    <span className="clip">{dimensions(shape)}</span>
  )),
  metric('maxAbsDiff', 'max |B − A|', { width: 92, hint: 'The greatest difference at any position' }, (value) =>
    figure(value, 3),
  ),
  metric('relativeL2', 'relative L2', { width: 92, hint: '‖B − A‖ / ‖A‖' }, (value) => figure(value, 3)),
  metric('cosine', 'cosine', { width: 100, hideOrder: 1, hint: 'A · B / (‖A‖ ‖B‖)' }, cosineText),
  column(
    'change',
    'change',
    { width: 130, words: true, unsorted: true, hint: 'Relative L2, as a share of the greatest' },
    (row) => <Change row={row} />,
  ),
];
