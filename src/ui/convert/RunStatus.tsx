import type { ReactNode } from 'react';
import { sumOf } from '../../core/collections';
import { byteSize, counted } from '../../core/text/humanize';
import { useProgress } from '../session/jobs';
import { Icon } from '../widgets/Icon';
import { Meter } from '../widgets/Meter';
import { visible } from '../../core/text/visible';
import type { Run } from './use-conversion';

interface Actions {
  onVerify: () => void;
  /** Absent unless the source is a language model. */
  onProbe?: () => void;
}

export function RunStatus({ run, ...actions }: Actions & { run: Run }): ReactNode {
  const progress = useProgress('convert');
  return (
    <div
      className="run-status"
      role="status"
      data-testid="convert-status"
      data-state={run.state}
      data-files={run.state === 'done' ? run.result.files.length : undefined}
    >
      {run.state === 'running' && (
        <p className="row">
          Converting
          <Meter label="Converting" progress={progress} />
        </p>
      )}
      {run.state === 'failed' && <p className="bad">{visible(run.message)}</p>}
      {run.state === 'done' && <Done run={run} {...actions} />}
    </div>
  );
}

function Done({
  run: { result, folder, verifying, verdict },
  onVerify,
  onProbe,
}: Actions & { run: Run & { state: 'done' } }): ReactNode {
  const progress = useProgress('verify');
  const written = `${counted(result.files.length, 'file')}, ${byteSize(sumOf(result.files, ({ size }) => size))}`;
  return (
    <>
      <p className="row wrap">
        <span className="row good">
          <Icon name="check" />
          {folder === undefined ? `Downloaded ${written}.` : `Saved ${written}, in ${visible(folder) || 'the folder'}.`}
        </span>
        {verifying && <Meter label="Verifying" progress={progress} />}
        {result.canVerify && !verifying && !verdict && (
          <button title="Open the output again, and compare every hash with the source's" onClick={onVerify}>
            Verify
          </button>
        )}
        {onProbe && !verifying && (
          <button title="Run both over a short text, and see whether they compute the same" onClick={onProbe}>
            Probe against the source
          </button>
        )}
      </p>
      {result.notes.map(({ kind, message }) => (
        <p key={message} className={kind === 'loss' ? 'bad' : 'muted'}>
          {visible(message)}
        </p>
      ))}
      {verdict && <p className={verdict.sound ? 'good' : 'bad'}>{visible(verdict.message)}</p>}
    </>
  );
}
