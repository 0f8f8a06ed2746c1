import type { ReactNode } from 'react';
import type { HistoryView, TensorAtStep, StepView } from '../../client/types';
import { dimensions } from '../../core/model/box';
import { figure, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { Sparkline } from '../charts/Sparkline';
import { useAnswer } from '../session/use-answer';
import { Section } from '../widgets/Section';
import { QuantileChart } from './QuantileChart';
import { changeHistory, useHistoryVersion, type HistoryCell } from './reading';
import { StepActions } from './StepActions';

/** One tensor through the run. */
export function TensorHistory({ view, place }: { view: HistoryView; place: HistoryCell }): ReactNode {
  const version = useHistoryVersion();
  const atSteps = useAnswer('tensorHistory', [place.tensor], {
    keep: true,
    version: [version, view.steps.length],
  }).data;
  const { steps, unit } = view;
  if (atSteps?.length !== steps.length) return null;
  const { label = place.tensor, shape } = atSteps.findLast(Boolean) ?? {};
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
      <QuantileChart steps={steps} atSteps={atSteps} unit={unit} marked={place.step} />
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
                onClick={() => changeHistory({ picked: { ...place, step: step.step } })}
              >
                <th>{step.step}</th>
                <StepCells step={step} atStep={atSteps[at]} />
              </tr>
            ))}
          </tbody>
        </table>
      </Section>
    </aside>
  );
}

function StepCells({ step: { status, problem }, atStep }: { step: StepView; atStep: TensorAtStep | null }): ReactNode {
  const text = (value: number | null | undefined): string => (typeof value === 'number' ? figure(value, 3) : '–');
  if (!atStep?.stats) {
    const ofStep = { pending: 'not yet read', read: 'absent', damaged: 'damaged or missing' }[status];
    const words = atStep ? (atStep.unreadable ? 'cannot all be read' : 'no numbers') : ofStep;
    return (
      <td colSpan={6} className="muted words" title={problem}>
        {words}
      </td>
    );
  }
  const { stats, spread, change } = atStep;
  return (
    <>
      <td>{text(spread?.range[0])}</td>
      <td className="sketch">{spread && <Sparkline sketch={spread.sketch} />}</td>
      <td>{text(spread?.range[1])}</td>
      <td>{text(stats.std)}</td>
      <td>{text(change?.identical ? 0 : change?.relativeL2)}</td>
      <td className={stats.nan > 0 ? 'bad' : 'muted'}>{grouped(stats.nan)}</td>
    </>
  );
}
