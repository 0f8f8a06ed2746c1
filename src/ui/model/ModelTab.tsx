import { useState, type ReactNode } from 'react';
import type { MapCell, ModelRow, ModelSection, ModelStatistic, ModelView } from '../../client/types';
import { sumOf } from '../../core/collections';
import { dimensions } from '../../core/model/box';
import { byteSize, counted, figure, roughCount } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { showPairOf } from '../compare/show-pair';
import { CellMap } from '../maps/CellMap';
import { cellText, MapLegend } from '../maps/MapLegend';
import { usePreferences } from '../session/preferences';
import { showFailure } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { showTensor } from '../session/view';
import { Dropdown } from '../widgets/Dropdown';
import { Name } from '../widgets/labels';
import { percent } from '../widgets/text';
import { Wait } from '../widgets/Wait';
import './model.css';

const STATISTICS: ModelStatistic[] = ['std', 'greatest magnitude', 'mean', 'zeros', 'NaN and Inf'];
const AGAINST = "its kind's median";

export function ModelTab({ comparing }: { comparing: boolean }): ReactNode {
  const offered: ModelStatistic[] = comparing ? ['relative L2', ...STATISTICS] : STATISTICS;
  const picked = usePreferences(({ modelStatistic }) => modelStatistic);
  const statistic = picked && offered.includes(picked) ? picked : offered[0];
  const [pointed, setPointed] = useState<MapCell | null>();
  const answer = useAnswer('model', [statistic], { live: true, keep: true });
  const view = answer.data;
  if (!view) return <Wait on={answer} doing="Folding" />;
  const text = (value: number): string =>
    statistic === 'zeros' || statistic === 'NaN and Inf' ? percent(value, 1) : figure(value, 3);
  const inspect = (tensor: number): void =>
    comparing ? void showPairOf(tensor).catch(showFailure) : showTensor(tensor);
  return (
    <>
      <div className="toolbar row wrap">
        <label className="row">
          Colour by
          <Dropdown
            options={offered}
            value={statistic}
            onChange={(modelStatistic) => usePreferences.setState({ modelStatistic })}
          />
        </label>
        <MapLegend scale={view.scale} against={AGAINST} text={text} />
      </div>
      <div className="scroll model">
        {view.description?.components && <Components components={view.description.components} />}
        {view.sections.map((section) => (
          <Stack key={section.title} section={section} totals={view} onPoint={setPointed} onPick={inspect} />
        ))}
        {view.moreRows > 0 && (
          <p className="muted">{counted(view.moreRows, 'smaller kind')} of tensor are only in the Tensors tab.</p>
        )}
      </div>
      <p className="map-caption clip" aria-live="polite">
        {pointed ? (
          cellText(pointed, statistic, text, AGAINST)
        ) : (
          <span className="muted">
            Point at a cell for its figure, and click to inspect that {comparing ? 'pair' : 'tensor'}.
          </span>
        )}
      </p>
    </>
  );
}

function Components({
  components,
}: {
  components: NonNullable<NonNullable<ModelView['description']>['components']>;
}): ReactNode {
  return (
    <ul className="row wrap components" aria-label="Components">
      {components.map(({ name, architecture, parameters, precision }) => (
        <li key={name}>
          <b>{visible(name)}</b>
          <p className="muted">
            {visible(
              [architecture, parameters && `${roughCount(parameters)} parameters`, precision]
                .filter(Boolean)
                .join(' · '),
            )}
          </p>
        </li>
      ))}
    </ul>
  );
}

function ShareBar({ part, whole, text }: { part: number; whole: number; text: string }): ReactNode {
  return (
    <span className="share" title={percent(part, whole)}>
      <span className="share-bar" style={{ width: `${(100 * part) / (whole || 1)}%` }} />
      <span className={part > 0 ? undefined : 'muted'}>{part > 0 ? text : '–'}</span>
    </span>
  );
}

interface StackProps {
  section: ModelSection;
  totals: Pick<ModelView, 'parameters' | 'bytes'>;
  onPoint: (cell: MapCell | null | undefined) => void;
  onPick: (tensor: number) => void;
}

function Stack({ section: { title, layers, rows }, totals, onPoint, onPick }: StackProps): ReactNode {
  const name = ({ label, shape, tensors }: ModelRow): ReactNode => (
    <>
      <Name text={label} title={`${label}: ${counted(tensors, 'tensor')}`} />
      <span className="muted push shape">{shape ? dimensions(shape) : 'various'}</span>
    </>
  );
  const shares = ({ parameters, bytes }: ModelRow): ReactNode => (
    <>
      <ShareBar part={parameters} whole={totals.parameters} text={roughCount(parameters)} />
      <ShareBar part={bytes} whole={totals.bytes} text={byteSize(bytes)} />
    </>
  );
  const share = percent(
    sumOf(rows, ({ parameters }) => parameters),
    totals.parameters,
  );
  return (
    <section aria-label={visible(title)}>
      <CellMap
        label={visible(title)}
        rows={rows}
        columns={layers}
        before={{
          heading: (
            <>
              <h3 className="clip">{visible(title)}</h3>
              <span className="muted shape">{share} of the parameters</span>
            </>
          ),
          of: name,
        }}
        after={{
          heading: (
            <>
              <span className="share muted">parameters</span>
              <span className="share muted">bytes</span>
            </>
          ),
          of: shares,
        }}
        onPoint={(at) => onPoint(at && rows[at.row].cells[at.column])}
        onPick={({ row, column }) => {
          const cell = rows[row].cells[column];
          if (cell) onPick(cell.tensor);
        }}
      />
    </section>
  );
}
