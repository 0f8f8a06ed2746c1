import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { Extreme, HeatSource } from '../../client/types';
import type { Shape } from '../../core/model/box';
import { useAnswer } from '../session/use-answer';
import { Wait } from '../widgets/Wait';

interface Props {
  source: HeatSource;
  /** A button's words, by what it goes to. */
  labels: Partial<Record<Extreme, string>>;
  onFound: (index: Shape) => void;
}

/** Searches the whole tensor, and not only the plane on screen. */
export function ExtremeButtons({ source, labels, onFound }: Props): ReactNode {
  const [asked, setAsked] = useState<{ extreme: Extreme }>();
  const answer = useAnswer('findExtreme', [source, asked?.extreme ?? 'least'], { enabled: asked !== undefined });
  const report = useEffectEvent(onFound);
  useEffect(() => {
    if (asked && answer.data) report(answer.data);
  }, [answer.data, asked]);
  return (
    <div className="row wrap">
      <span className="muted">Go to</span>
      {Object.entries(labels).map(([extreme, label]) => (
        <button key={extreme} className="link" onClick={() => setAsked({ extreme: extreme as Extreme })}>
          {label}
        </button>
      ))}
      <Wait on={answer} doing="Searching" />
    </div>
  );
}
