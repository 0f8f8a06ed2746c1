import { useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import type { Health, Overview } from '../../client/types';
import { counted, grouped } from '../../core/text/humanize';
import { ConvertDialog } from '../convert/ConvertButton';
import { ProblemList } from '../problems/ProblemList';
import { useAnswer } from '../session/use-answer';
import { showTensor, usePaneState, useView } from '../session/view';
import { Boundary } from '../widgets/Boundary';
import { Section } from '../widgets/Section';
import { visible } from '../../core/text/visible';
import { Verdict } from '../widgets/Verdict';
import { Wait } from '../widgets/Wait';
import './health.css';
import { FindingBadge, KINDS } from './kinds';
import { CheckButtons, OtherParts } from './OtherParts';
import { ProfileChart } from './ProfileChart';

const PAGE = 100;

export function HealthTab({ overview }: { overview: Overview }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const showMore = (): void => setShown(shown * 4);
  const answer = useAnswer('health', [shown], { live: true, keep: true });
  const health = answer.data;
  if (!health) return <Wait on={answer} doing="Reading" />;
  const sides = overview.comparison?.titles;
  const { tone, text } = overview.verdict;
  const listOf = (groups: Health['groups']): ReactNode =>
    groups.map((group) => <Findings key={group.kind} group={group} repair={health.repair} onMore={showMore} />);
  return (
    <div className="scroll health">
      <Verdict tone={tone} text={text} />
      <CheckButtons verdict={overview.verdict} />
      {sides && (
        <p className="muted health-side">
          The findings below are of A, {visible(sides[0])}. B, {visible(sides[1])}, is among the other files.
        </p>
      )}
      {health.runFaults > 0 && (
        <p className="muted health-side">
          The count includes {counted(health.runFaults, 'fault')} in the course of the run.{' '}
          <button className="link" onClick={() => useView.setState({ tab: 'history' })}>
            Show the history
          </button>
        </p>
      )}
      {overview.problems.length > 0 && (
        <Section title="Problems in reading">
          <ProblemList overview={overview} />
        </Section>
      )}
      {health.groups.length > 0 && (
        <Section title="Findings">
          <ul className="findings" aria-label="Findings">
            {listOf(health.groups)}
          </ul>
        </Section>
      )}
      <OtherParts health={health} />
      {health.passedOverGroups.length > 0 && (
        <Section title="Passed over as normal">
          <ul className="findings passed-over" aria-label="Passed over">
            {listOf(health.passedOverGroups)}
          </ul>
        </Section>
      )}
      {health.unjudged && <p className="muted health-side">{health.unjudged}</p>}
      {health.tensors > 1 && <ProfileChart side={sides && 'A'} />}
    </div>
  );
}

function Findings({
  group: { kind, count, findings },
  repair,
  onMore,
}: {
  group: Health['groups'][number];
  repair: Health['repair'];
  onMore: () => void;
}): ReactNode {
  const items = findings.map(({ id, message, severity, cells, normalFor, remedy }) => {
    const content = (
      <>
        <FindingBadge kind={kind} fault={severity === 'fault'} />
        <span>{visible(message)}</span>
      </>
    );
    return (
      <li key={`${id} ${message}`} className="row">
        {id < 0 ? (
          <div className="finding">{content}</div>
        ) : (
          <button className="finding" onClick={() => showTensor(id, cells && !normalFor ? kind : undefined)}>
            {content}
          </button>
        )}
        {remedy && <FixButton remedy={remedy} conversion={repair} />}
      </li>
    );
  });
  // A run that diverged has NaN nearly everywhere, which must not bury the other kinds.
  if (count <= 4) return items;
  return (
    <>
      {items.slice(0, 3)}
      <li>
        <details>
          <summary className="muted">
            {KINDS[kind].title}: {counted(count - 3, 'more tensor')}
          </summary>
          <ul>
            {items.slice(3)}
            {count > items.length && (
              <li className="muted">
                <button className="link more" onClick={onMore}>
                  Show more of the other {grouped(count - items.length)}
                </button>
              </li>
            )}
          </ul>
        </details>
      </li>
    </>
  );
}

/** Opens the conversion that applies a finding's fix, together with those of the other faults. */
function FixButton({ remedy, conversion }: { remedy: 'fill' | 'repair'; conversion: Health['repair'] }): ReactNode {
  const [open, setOpen] = useState(false);
  const [, setForm] = usePaneState('repair', {});

  const show = (): void => {
    setForm({ ...conversion, [remedy]: true });
    setOpen(true);
  };
  return (
    <>
      <button className="fix" onClick={show}>
        {remedy === 'fill' ? 'Fill from…' : 'Repair…'}
      </button>
      {/* Outside the list, whose styles it would take. */}
      <Boundary>
        {open && createPortal(<ConvertDialog form="repair" onClose={() => setOpen(false)} />, document.body)}
      </Boundary>
    </>
  );
}
