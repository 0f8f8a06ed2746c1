import type { ReactNode } from 'react';
import type { Stats, TableRow } from '../../client/types';
import { clamp } from '../../core/clamp';
import { dimensions } from '../../core/model/box';
import { byteSize, counted, figure, grouped, roughCount } from '../../core/text/humanize';
import { Sparkline } from '../charts/Sparkline';
import { FindingBadge } from '../health/kinds';
import { column, nameWidth, numberWidth, type Column } from '../table/column';
import { CopyName } from '../widgets/CopyButton';
import { Icon } from '../widgets/Icon';
import { visible } from '../../core/text/visible';
import { Clipped, Name } from '../widgets/labels';
import { compact, percent } from '../widgets/text';

const INDENT_PIXELS = 14;
/** In a narrow table, the column with the highest number is hidden first. Badges still tell of NaN and Inf. */
const HIDE_ORDER: Partial<Record<string, number>> = {
  slices: 9,
  values: 8,
  inf: 7,
  mean: 6,
  zeros: 5,
  bytes: 4,
  nan: 3,
  min: 2,
  histogram: 1,
};

function NameCell({ row, tree }: { row: TableRow; tree: boolean }): ReactNode {
  const { label, path, name = path, depth, group, partial, tiedTo, finding } = row;
  return (
    <>
      {tree && (
        <span className="twisty" style={{ marginLeft: depth * INDENT_PIXELS }}>
          {group && <Icon name={group.open ? 'down' : 'right'} />}
        </span>
      )}
      <Name className={group && 'group'} text={label} title={name} />
      {group && (
        <span className="count" title={counted(group.tensors, 'tensor')}>
          {grouped(group.tensors)}
        </span>
      )}
      {tiedTo !== undefined && (
        <span
          className="badge neutral"
          title={`Tied to ${visible(tiedTo)}: they share their bytes, which totals count once.`}
        >
          tied
        </span>
      )}
      {finding && <FindingBadge kind={finding} />}
      {partial && (
        <span className="badge error" title="Some values are missing or unreadable. The figures cover only the others.">
          partial
        </span>
      )}
      {!group && <CopyName name={name} tabIndex={-1} />}
    </>
  );
}

function statistic(
  id: string,
  header: string,
  width: number,
  hint: string,
  cell: (stats: Stats) => ReactNode,
): Column<TableRow> {
  return column(id, header, { width, hint, hideOrder: HIDE_ORDER[id] }, ({ stats, pending }) =>
    stats ? cell(stats) : <span className="muted">{pending ? '…' : '–'}</span>,
  );
}

function measure(id: 'min' | 'max' | 'mean' | 'std', hint: string): Column<TableRow> {
  return statistic(id, id, 64, hint, ({ [id]: value }) =>
    value === null ? (
      <span className="muted">–</span>
    ) : (
      <span title={String(value)}>{figure(value, Math.abs(Number(value)) < 0.01 ? 2 : 3)}</span>
    ),
  );
}

function alarm(count: number): ReactNode {
  return (
    <span className={count > 0 ? 'bad' : 'muted'} title={grouped(count)}>
      {compact(count)}
    </span>
  );
}

/** `longest` gives the characters that three columns must fit. */
export function tensorColumns(
  tree: boolean,
  longest: { name: number; dtype: number; shape: number },
): Column<TableRow>[] {
  return [
    column('name', 'name', { width: nameWidth(longest.name), grow: 1, words: true }, (row) => (
      <NameCell row={row} tree={tree} />
    )),
    column('dtype', 'dtype', { width: clamp(12 + longest.dtype * 6.6, 52, 110), words: true }, ({ dtype }) => (
      <Clipped className="muted" text={dtype} />
    )),
    column(
      'shape',
      'shape',
      { width: Math.max(48, numberWidth(longest.shape)) },
      ({ shape }) => shape && <Clipped text={dimensions(shape)} />,
    ),
    column('values', 'values', { width: 52, hideOrder: HIDE_ORDER.values }, ({ values }) => (
      <span title={grouped(values)}>{roughCount(values)}</span>
    )),
    column('bytes', 'bytes', { width: 58, hideOrder: HIDE_ORDER.bytes }, ({ bytes }) => (
      <span title={counted(bytes, 'byte')}>{byteSize(bytes)}</span>
    )),
    column('slices', 'slices', { width: 42, hideOrder: HIDE_ORDER.slices }, ({ slices, group }) => (
      <span className={group || slices === 1 ? 'muted' : undefined}>{grouped(slices)}</span>
    )),
    measure('min', 'The least finite value'),
    measure('max', 'The greatest finite value'),
    measure('mean', 'The mean of the finite values'),
    measure('std', 'The population standard deviation of the finite values'),
    statistic('zeros', 'zeros', 54, 'The share of values that are zero', ({ zeros, count }) => (
      <span className={zeros ? undefined : 'muted'} title={counted(zeros, 'zero')}>
        {percent(zeros, count)}
      </span>
    )),
    statistic('nan', 'NaN', 42, 'How many values are NaN', ({ nan }) => alarm(nan)),
    statistic('inf', 'Inf', 42, 'How many values are infinite', ({ posInf, negInf }) => alarm(posInf + negInf)),
    column(
      'histogram',
      'histogram',
      { width: 72, hideOrder: HIDE_ORDER.histogram, hint: 'Sorts by the distance from min to max' },
      ({ sketch }) => sketch && <Sparkline sketch={sketch} />,
    ),
  ];
}
