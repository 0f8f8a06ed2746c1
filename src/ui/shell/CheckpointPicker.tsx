import type { ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { visible } from '../../core/text/visible';
import { choose } from '../session/opening';
import { stepTo, turnTo } from '../session/stepping';
import { Icon } from '../widgets/Icon';

/** Among several checkpoints. A run shows as its steps, and the parts of the one on screen. */
export function CheckpointPicker({
  overview: { choices, run },
  checkpoint,
}: {
  overview: Overview;
  checkpoint: CheckpointOverview;
}): ReactNode {
  const folded = new Set(run?.folded);
  const mixed = choices.some(({ format }, index) => !folded.has(index) && format !== checkpoint.format);
  const inRun = run && run.parts.length > 0;
  // A button that is disabled would lose the focus.
  const stepper = (way: 'previous' | 'next', key: string): ReactNode =>
    inRun && (
      <button
        aria-label={`${way === 'next' ? 'Next' : 'Previous'} ${run.unit}`}
        title={`The ${way} ${run.unit} (${key})`}
        aria-keyshortcuts={key}
        aria-disabled={run[way] === undefined}
        onClick={() => void stepTo(way)}
      >
        <Icon name={way === 'next' ? 'right' : 'left'} />
      </button>
    );
  return (
    <div className="row picker">
      <select
        aria-label="Checkpoint"
        value={checkpoint.choice}
        onChange={({ target }) =>
          void (run?.own.includes(Number(target.value)) ? turnTo : choose)(Number(target.value))
        }
      >
        {choices.map(
          (choice, index) =>
            !folded.has(index) && (
              <option key={index} value={index}>
                {visible(
                  inRun && run.parts.length > 1 && run.own.includes(index)
                    ? choice.title.replace(`/${run.part}`, '')
                    : choice.title,
                )}
                {mixed && ` · ${choice.format}`}
                {choice.current && ' (current)'}
                {choice.failure !== undefined && ' (does not open)'}
              </option>
            ),
        )}
      </select>
      {stepper('previous', '[')}
      {stepper('next', ']')}
      {run && run.parts.length > 1 && (
        <select
          aria-label="Part"
          value={checkpoint.choice}
          onChange={({ target }) => void choose(Number(target.value))}
        >
          {run.parts.map(({ choice, name }) => (
            <option key={choice} value={choice}>
              {visible(name)}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
