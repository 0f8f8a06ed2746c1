import type { ReactNode } from 'react';
import { byteSize } from '../../core/text/humanize';
import { ReopenButton } from '../problems/ReopenButton';
import { problemOf } from '../session/outcome';
import type { Waiting } from '../session/use-answer';
import { Failure } from './labels';
import { Meter } from './Meter';

/** What stands in for an answer: its progress, its error or a way to ask again. Nothing, if it comes quickly. */
export function Wait({ on, doing, bytes }: { on: Waiting; doing: string; bytes?: number }): ReactNode {
  if (on.allow) {
    return (
      <p className="row muted">
        {doing} downloads {bytes === undefined ? 'the values' : byteSize(bytes)}.
        <button className="link" onClick={on.allow}>
          Download
        </button>
      </p>
    );
  }
  if (on.error)
    return (
      <Failure message={on.error.message}>{problemOf(on.error)?.code === 'file-changed' && <ReopenButton />}</Failure>
    );
  if (on.cancelled) {
    return (
      <p className="row muted">
        {doing} was cancelled.
        <button className="link" onClick={on.retry}>
          Start again
        </button>
      </p>
    );
  }
  if (!on.busy || !on.progress) return null;
  return (
    <p className="row muted">
      {doing}
      <Meter label={doing} progress={on.progress} />
      <button className="link" onClick={on.cancel}>
        Cancel
      </button>
    </p>
  );
}
