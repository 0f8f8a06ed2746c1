import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { FindingKind, TensorDetail } from '../../client/types';
import type { Shape } from '../../core/model/box';
import { FindingBadge } from '../health/kinds';
import { useAnswer } from '../session/use-answer';
import { Wait } from '../widgets/Wait';

interface Props {
  id: number;
  /** A new object restarts the search. */
  request: { kind: FindingKind };
  cells: NonNullable<TensorDetail['findings'][number]['cells']>;
  /** The marked cell, from which the search goes on. */
  focus: Shape | undefined;
  onFound: (index: Shape) => void;
  onClose: () => void;
}

/** Goes to the first cell that a finding is about, and then to the next or previous. */
export function CellSearch({ id, request, cells, focus, onFound, onClose }: Props): ReactNode {
  const [search, setSearch] = useState<{ from?: Shape; step: 1 | -1 }>({ step: 1 });
  const [begun, setBegun] = useState(request);
  if (begun !== request) {
    setBegun(request);
    setSearch({ step: 1 });
  }
  const answer = useAnswer('findCell', [id, cells, search.from, search.step]);
  const report = useEffectEvent(onFound);
  useEffect(() => {
    if (answer.data) report(answer.data);
  }, [answer.data, search]);
  const exhausted = !answer.busy && !answer.cancelled && !answer.error && !answer.data;
  return (
    <div className="row wrap" role="group" aria-label="Offending cells">
      <FindingBadge kind={request.kind} />
      <button onClick={() => setSearch({ from: focus, step: focus ? -1 : 1 })}>Previous</button>
      <button onClick={() => setSearch({ from: focus, step: 1 })}>Next</button>
      {exhausted && <span className="muted">No more {search.step > 0 ? 'after' : 'before'} this one.</span>}
      <Wait on={answer} doing="Searching" />
      <button className="link push" onClick={onClose}>
        Done
      </button>
    </div>
  );
}
