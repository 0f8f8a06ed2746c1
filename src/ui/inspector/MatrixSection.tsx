import { useState, type ReactNode } from 'react';
import type { PlaneBox, RankedChannel, Spectrum } from '../../client/types';
import type { Shape } from '../../core/model/box';
import { counted, figure, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { StatisticSelect } from '../heat/Margins';
import { sheetOf, viewportBox, wholeViewport } from '../heat/viewport';
import { usePreferences } from '../session/preferences';
import { useAnswer } from '../session/use-answer';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { Wait } from '../widgets/Wait';
import type { Plane } from './PlanePicker';

const DIRECTIONS = ['Rows', 'Columns'] as const;
const MAX_TOKEN_LENGTH = 60;
/** Past this, the error shows in the digits that are printed. */
const NOTABLE_ERROR = 2e-4;

interface Props {
  id: number;
  shape: Shape;
  plane: Plane;
  onPick: (index: Shape) => void;
}

export function MatrixSection({ id, shape, plane, onPick }: Props): ReactNode {
  const { showsRanking: shown, rankedAxis: direction } = usePreferences();
  const sheet = sheetOf(shape, plane);
  const request = {
    box: viewportBox(sheet, wholeViewport(sheet)),
    rowAxis: plane.rowAxis,
    columnAxis: plane.columnAxis,
  };
  const place = plane.at.map((at, axis) => (axis === plane.rowAxis || axis === plane.columnAxis ? ':' : at)).join(', ');
  const pick = (channel: number): void =>
    onPick(direction === 'Rows' ? sheet.indexAt(channel, 0) : sheet.indexAt(0, channel));
  const controls = (
    <>
      {shown && <StatisticSelect label="Rank by" />}
      {shown && (
        <Choice
          label="Rank the"
          options={DIRECTIONS}
          value={direction}
          onChange={(one) => usePreferences.setState({ rankedAxis: one })}
        />
      )}
      <button className="link" onClick={() => usePreferences.setState({ showsRanking: !shown })}>
        {shown ? 'Hide' : 'Show the top and bottom'}
      </button>
    </>
  );
  return (
    <Section title="Rows and columns" controls={controls}>
      {shape.length > 2 && <p className="muted">Of the plane [{place}] only.</p>}
      {shown && <Ranking id={id} request={request} onPick={pick} />}
      <SingularValues key={`${id} ${place}`} id={id} request={request} />
    </Section>
  );
}

function Ranking({
  id,
  request,
  onPick,
}: {
  id: number;
  request: PlaneBox;
  onPick: (channel: number) => void;
}): ReactNode {
  const direction = usePreferences(({ rankedAxis }) => rankedAxis);
  const statistic = usePreferences(({ axisStatistic }) => axisStatistic);
  const answer = useAnswer('channels', [id, request]);
  const ranking = answer.data?.[DIRECTIONS.indexOf(direction)];
  if (typeof ranking !== 'object')
    return ranking ? <p className="note">{ranking}</p> : <Wait on={answer} doing="Ranking" />;
  const { ranked, defective, tokenNote } = ranking;
  const noun = direction === 'Rows' ? 'row' : 'column';
  const list = (end: string, channels: RankedChannel[]): ReactNode => (
    <table className="ranked" aria-label={`${end} ${noun}s`}>
      <thead>
        <tr>
          <th>{noun}</th>
          {channels.some(({ token }) => token !== undefined) && <th className="token">token</th>}
          <th>{end.toLowerCase()}</th>
        </tr>
      </thead>
      <tbody>
        {channels.map(({ index, value, token }) => (
          <tr key={index}>
            <td>
              <button className="link" onClick={() => onPick(index)}>
                {grouped(index)}
              </button>
            </td>
            {token === null && <td className="token muted">none</td>}
            {typeof token === 'string' && (
              <td className="token mono" title={visible(token)}>
                <bdi>{visible(token.slice(0, MAX_TOKEN_LENGTH))}</bdi>
              </td>
            )}
            <td title={String(value)}>{figure(value, 4)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <>
      <div className="ranked-ends">
        {list('Top', ranked[statistic].top)}
        {list('Bottom', ranked[statistic].bottom)}
      </div>
      {tokenNote && <p className="muted">{visible(tokenNote)}</p>}
      {defective > 0 && (
        <p className="note">NaN, Inf and missing values are left out of the figures of {counted(defective, noun)}.</p>
      )}
    </>
  );
}

function SingularValues({ id, request }: { id: number; request: PlaneBox }): ReactNode {
  const [asked, setAsked] = useState(false);
  const answer = useAnswer('spectrum', [id, request], { enabled: asked });
  if (answer.data) return <SpectrumBars spectrum={answer.data} />;
  if (asked) return <Wait on={answer} doing="Finding singular values" />;
  return (
    <p>
      <button className="link" title="A large matrix is read up to 40 times" onClick={() => setAsked(true)}>
        Find the leading singular values
      </button>
    </p>
  );
}

function SpectrumBars({ spectrum: { values, stableRank, error } }: { spectrum: Spectrum }): ReactNode {
  return (
    <>
      <dl className="spectrum" aria-label="Singular values">
        {values.map((value, at) => (
          <div key={at}>
            <dt>
              σ<sub>{at + 1}</sub>
            </dt>
            <dd title={String(value)}>
              <span className="spectrum-bar" style={{ height: (36 * value) / values[0] || 0 }} />
              {value === 0 && stableRank !== null ? '≈ 0' : figure(value, 4)}
            </dd>
          </div>
        ))}
      </dl>
      <p>
        <span className="muted">Stable rank</span> {stableRank === null ? '–' : figure(stableRank, 4)}{' '}
        <span className="muted">
          (the sum of all σ², over σ₁²).
          {error > NOTABLE_ERROR &&
            ` The values lie close together, and may be up to ${figure(100 * error, 1)}% too low.`}
        </span>
      </p>
    </>
  );
}
