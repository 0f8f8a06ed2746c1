import { useState, type ReactNode } from 'react';
import type { EventGroup, HistoryView } from '../../client/types';
import { grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { useAnswer } from '../session/use-answer';
import { Section } from '../widgets/Section';
import { cellOf, changeHistory, useHistoryVersion } from './reading';

const FIRST_GROUPS = 20;
const FIRST_ALIKE = 2;
const MORE = 200;

export function Events({ view }: { view: HistoryView }): ReactNode {
  const { groups, steps } = view;
  const [count, setCount] = useState(FIRST_GROUPS);
  const holes = steps.filter(({ problem }) => problem);
  const warned = steps.filter(({ warning }) => warning).slice(0, FIRST_ALIKE);
  if (groups.length + holes.length + warned.length === 0) return null;
  return (
    <Section title="Events">
      <ul className="events">
        {groups.slice(0, count).map((group) => (
          <Alike key={group.key} group={group} view={view} />
        ))}
        <More left={groups.length - count} onClick={() => setCount(count + MORE)} />
        {holes.map(({ step, problem = '' }) => (
          <li key={step} className="event">
            <span className="bad">damaged</span>
            {visible(problem)}
          </li>
        ))}
        {warned.map(({ step, warning = '' }) => (
          <li key={`warning ${step}`} className="event">
            <span className="warn">warning</span>
            {visible(warning)}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function More({ left, onClick }: { left: number; onClick: () => void }): ReactNode {
  if (left <= 0) return null;
  return (
    <li className="event">
      <span />
      <button className="link" onClick={onClick}>
        {grouped(left)} more
      </button>
    </li>
  );
}

function Alike({
  group: { key, kind, step, tone, count: total },
  view,
}: {
  group: EventGroup;
  view: HistoryView;
}): ReactNode {
  const [count, setCount] = useState(FIRST_ALIKE);
  const version = useHistoryVersion();
  const events = useAnswer('historyEvents', [key, count], { keep: true, version }).data ?? [];
  return (
    <>
      {events.map(({ tensor, message }) => (
        <li key={message}>
          <button className="quiet event" onClick={() => changeHistory({ picked: cellOf(view, { tensor, step }) })}>
            <span className={tone}>{tone === 'muted' ? 'note' : kind}</span>
            {visible(message)}
          </button>
        </li>
      ))}
      <More left={total - count} onClick={() => setCount(count + MORE)} />
    </>
  );
}
