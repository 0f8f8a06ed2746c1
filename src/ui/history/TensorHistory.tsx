import type { ReactNode } from 'react';
import type { HistoryView, Moment, StepView } from '../../client/types';
import { dimensions } from '../../core/model/box';
import { figure, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { Sparkline } from '../charts/Sparkline';
import { useAnswer } from '../session/use-answer';
import { Section } from '../widgets/Section';
import { QuantileChart } from './QuantileChart';
import { useHistory, type Place } from './reading';
import { StepActions } from './StepActions';

/** One tensor through the run. */
export function TensorHistory({ view, place }: { view: HistoryView; place: Place }): ReactNode {
  const version = useHistory((state) => state.version);
  const moments = useAnswer('tensorHistory', [place.tensor], {
    keep: true,
    version: [version, view.steps.length],
  }).data;
  const { steps, unit } = view;
  if (moments?.length !== steps.length) return null;
  const { label = place.tensor, shape } = moments.findLast(Boolean) ?? {};
  return (
    <aside className="scroll tensor-history" aria-label="Tensor history">
      <div className="section">
        <h2>
          {visible(label)} <span className="muted">{shape && dimensions(shape)}</span>
        </h2>
        <div className="row wrap">
          <StepActions view={view} place={place} />
        </div>
      </div>
      <QuantileChart steps={steps} moments={moments} unit={unit} marked={place.step} />
      <Section title="Histograms">
        <table>
          <thead className="muted">
            <tr>
              <th>{unit}</th>
              <th>from</th>
              <th>histogram</th>
              <th>to</th>
              <th>std</th>
              <th title="Relative L2 against the step before">change</th>
              <th>NaN</th>
            </tr>
          </thead>
          <tbody>
            {steps.map((step, at) => (
              <tr
                key={step.step}
                aria-current={step.step === place.step}
                onClick={() => useHistory.setState({ picked: { ...place, step: step.step } })}
              >
                <th>{step.step}</th>
                <Figures step={step} moment={moments[at]} />
              </tr>
            ))}
          </tbody>
        </table>
      </Section>
    </aside>
  );
}

function Figures({ step: { status, problem }, moment }: { step: StepView; moment: Moment | null }): ReactNode {
  const text = (value: number | null | undefined): string => (typeof value === 'number' ? figure(value, 3) : '–');
  if (!moment?.stats) {
    const absent = status === 'pending' ? 'not yet read' : 'absent';
    const words = moment
      ? moment.unreadable
        ? 'cannot all be read'
        : 'no numbers'
      : status === 'damaged'
        ? 'damaged or missing'
        : absent;
    return (
      <td colSpan={6} className="muted words" title={problem}>
        {words}
      </td>
    );
  }
  const { stats, spread, change } = moment;
  return (
    <>
      <td>{text(spread?.range[0])}</td>
      <td className="sketch">{spread && <Sparkline counts={spread.sketch} />}</td>
      <td>{text(spread?.range[1])}</td>
      <td>{text(stats.std)}</td>
      <td>{change?.identical ? 'none' : text(change?.relativeL2)}</td>
      <td className={stats.nan > 0 ? 'bad' : 'muted'}>{grouped(stats.nan)}</td>
    </>
  );
}
