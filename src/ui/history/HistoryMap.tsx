import { useState, type ReactNode } from 'react';
import { METRIC_NAMES } from '../../core/model/run-curves';
import type { HistoryRow, HistoryStatistic, HistoryView } from '../../client/types';
import { counted, figure } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { CellMap, type Cursor } from '../maps/CellMap';
import { cellText, MapLegend } from '../maps/MapLegend';
import { useView } from '../session/view';
import { Dropdown } from '../widgets/Dropdown';
import { Icon } from '../widgets/Icon';
import { Name } from '../widgets/labels';
import { percent } from '../widgets/text';
import { CurveStrip } from './CurveStrip';
import { Events } from './Events';
import { changeHistory, changeHistoryQuery, type HistoryCell } from './reading';

const STATISTICS: HistoryStatistic[] = ['std', 'greatest magnitude', 'change', 'NaN'];
const AGAINST = 'its first';

export function HistoryMap({ view, place }: { view: HistoryView; place: HistoryCell | undefined }): ReactNode {
  const { statistic, filter, unfolded } = useView(({ history }) => history.query);
  const [pointed, setPointed] = useState<Cursor>();
  const { rows, steps, names, unit, curves } = view;
  const text = (value: number): string => (statistic === 'NaN' ? percent(value, 1) : figure(value, 3));
  const member = names.indexOf(place?.tensor ?? '');
  const marked = {
    row: rows.findLastIndex(({ members }) => members.includes(member)),
    column: steps.findIndex(({ step }) => step === place?.step),
  };
  const caption = ({ row, column }: Cursor): string => {
    const [cell, { step, values, problem, status }] = [rows.at(row)?.cells[column], steps[column]];
    const logged = curves.flatMap(({ metric }) =>
      values[metric] === undefined ? [] : `${METRIC_NAMES[metric]} ${figure(values[metric], 4)}`,
    );
    const when = [`${unit} ${step}`, ...logged].join(', ');
    if (problem && cell?.mark === 'missing') return `${when} · ${visible(problem)}`;
    return `${when} · ${status === 'pending' ? 'not yet read' : cell ? cellText(cell, statistic, text, AGAINST) : 'absent'}`;
  };
  const name = ({ label, members, unfolded: isOpen, inner }: HistoryRow): ReactNode => {
    const words = <Name text={label} />;
    if (isOpen === undefined) return <span className={inner ? 'row leaf inner' : 'row leaf'}>{words}</span>;
    const next = isOpen ? unfolded.filter((other) => other !== label) : [...unfolded, label];
    return (
      <button className="quiet row fold" aria-expanded={isOpen} onClick={() => changeHistoryQuery({ unfolded: next })}>
        <Icon name={isOpen ? 'down' : 'right'} />
        {words}
        <span className="muted push">{members.length}</span>
      </button>
    );
  };
  const strip = (middleOf: (column: number) => number, width: number): ReactNode =>
    curves.map((curve) => (
      <CurveStrip key={curve.metric} view={view} curve={curve} middleOf={middleOf} width={width} />
    ));
  return (
    <>
      <div className="toolbar row wrap">
        <input
          type="search"
          aria-label="Filter the history"
          aria-keyshortcuts="/"
          placeholder="Filter by name"
          value={filter}
          onChange={({ target }) => changeHistoryQuery({ filter: target.value })}
        />
        <label className="row">
          Colour by
          <Dropdown
            aria-label="Colour by"
            options={STATISTICS}
            value={statistic}
            onChange={(next) => changeHistoryQuery({ statistic: next })}
          />
        </label>
        <MapLegend scale={view.scale} against={AGAINST} text={text} />
      </div>
      <div className="scroll history">
        {rows.length > 0 ? (
          <CellMap
            label="the run"
            rows={rows}
            columns={steps.map(({ step }) => step)}
            before={{
              heading: (
                <span className="muted axis-names">
                  {curves.length === 0 && <span>No loss is recorded.</span>}
                  <span>{unit}</span>
                </span>
              ),
              of: name,
            }}
            above={strip}
            marked={marked.row >= 0 && marked.column >= 0 ? marked : undefined}
            onPoint={setPointed}
            onPick={({ row, column }) => {
              const tensor = names[rows[row].cells[column]?.tensor ?? rows[row].members[0]];
              changeHistory({ picked: { tensor, step: steps[column].step } });
            }}
          />
        ) : (
          filter !== '' && <p className="muted">No tensor matches the filter.</p>
        )}
        {view.moreRows > 0 && (
          <p className="muted">{counted(view.moreRows, 'more row')} can be found with the filter.</p>
        )}
        <Events view={view} />
      </div>
      <p className="map-caption clip" aria-live="polite">
        {pointed && pointed.column < steps.length ? (
          caption(pointed)
        ) : (
          <span className="muted">Point at a cell for its figure, and click to follow that tensor.</span>
        )}
      </p>
    </>
  );
}
