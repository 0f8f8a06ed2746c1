import type { ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { choose } from '../session/opening';
import { stepTo, switchTo } from '../session/stepping';
import { Dropdown } from '../widgets/Dropdown';
import { FocusableButton } from '../widgets/FocusableButton';
import { Icon } from '../widgets/Icon';

/** Chooses among several checkpoints. A run shows as its steps, and the parts of the one on screen. */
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
  const options = choices.flatMap(({ title, format, current, failure }, index): [number, string][] => {
    const text = [
      run && run.parts.length > 1 && run.own.includes(index) ? title.replace(`/${run.part}`, '') : title,
      mixed && `· ${format}`,
      current && '(current)',
      failure !== undefined && '(does not open)',
    ];
    return folded.has(index) ? [] : [[index, text.filter(Boolean).join(' ')]];
  });
  const stepper = (way: 'previous' | 'next', key: string): ReactNode =>
    inRun && (
      <FocusableButton
        aria-label={`${way === 'next' ? 'Next' : 'Previous'} ${run.unit}`}
        title={`The ${way} ${run.unit} (${key})`}
        aria-keyshortcuts={key}
        disabled={run[way] === undefined}
        onClick={() => void stepTo(way)}
      >
        <Icon name={way === 'next' ? 'right' : 'left'} />
      </FocusableButton>
    );
  return (
    <div className="row picker">
      <Dropdown
        aria-label="Checkpoint"
        options={options}
        value={checkpoint.choice}
        onChange={(choice) => void (run?.own.includes(choice) ? switchTo : choose)(choice)}
      />
      {stepper('previous', '[')}
      {stepper('next', ']')}
      {run && run.parts.length > 1 && (
        <Dropdown
          aria-label="Part"
          options={run.parts.map(({ choice, name }) => [choice, name] as const)}
          value={checkpoint.choice}
          onChange={(choice) => void choose(choice)}
        />
      )}
    </div>
  );
}
