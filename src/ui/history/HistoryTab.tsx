import { useEffect, type ReactNode } from 'react';
import type { HistoryView, Overview } from '../../client/types';
import { byteSize } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { cancelJob, useProgress } from '../session/jobs';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { Failure } from '../widgets/labels';
import { Meter } from '../widgets/Meter';
import { Split } from '../widgets/Split';
import { ToneIcon } from '../widgets/Verdict';
import { Wait } from '../widgets/Wait';
import './history.css';
import { HistoryMap } from './HistoryMap';
import { cellOf, useHistoryVersion, followTrack, readHistory } from './reading';
import { inspectAt } from './StepActions';
import { TensorHistory } from './TensorHistory';

export function HistoryTab({ run, shown }: { run: NonNullable<Overview['run']>; shown: number }): ReactNode {
  const { status, query, picked } = useView(({ history }) => history);
  const version = useHistoryVersion();
  useEffect(() => followTrack(run.track), [run.track]);
  const answer = useAnswer('historyMap', [query], { keep: true, version });
  const view = answer.data;
  const mayStart = view && !answer.busy && !view.done && view.download === 0 && status === 'waiting';
  useEffect(() => {
    if (mayStart) void readHistory();
  }, [mayStart]);
  if (!view) return <Wait on={answer} doing="Folding" />;

  const { step } = view.steps.find(({ choice }) => choice === shown) ?? view.steps[0];
  const place = picked ?? cellOf(view, view.verdict.first ?? { step });
  return (
    <>
      <Summary view={view} />
      <Split
        tall
        list={<HistoryMap view={view} place={place} />}
        detail={place && <TensorHistory view={view} place={place} />}
      />
    </>
  );
}

function Summary({ view: { verdict, steps, track, done, download } }: { view: HistoryView }): ReactNode {
  const { status, failure } = useView(({ history }) => history);
  const progress = useProgress('history');
  const { tone, headline, advice, basis, first } = verdict;
  const tensor = first?.tensor;
  const choice = steps.find(({ step }) => step === first?.step)?.choice;
  const isBegun = done || steps.some((step) => step.status === 'read');
  return (
    <div className="history-head" data-testid="history" data-state={done ? 'done' : status}>
      <h2 className={`verdict row ${tone}`}>
        <ToneIcon tone={tone} />
        {tensor !== undefined && choice !== undefined ? (
          <button className="quiet" title="Inspect it there" onClick={() => void inspectAt(choice, tensor)}>
            {visible(headline)}
          </button>
        ) : isBegun ? (
          <span>{visible(headline)}</span>
        ) : (
          'Nothing has been read yet.'
        )}
      </h2>
      {advice && <p className="advice">{advice}</p>}
      <div className="row wrap">
        <p className="muted">
          {visible(track)} · {visible(basis)}
        </p>
        {status === 'running' && !done && (
          <>
            <Meter label="Reading the steps" progress={progress} />
            <button onClick={() => cancelJob('history')}>Stop</button>
          </>
        )}
        {status !== 'running' && !done && (
          <button className="primary" onClick={() => void readHistory()}>
            {isBegun ? 'Read the rest' : 'Read the steps'}
            {download > 0 && ` (downloads ${byteSize(download)})`}
          </button>
        )}
      </div>
      <Failure message={failure} />
    </div>
  );
}
