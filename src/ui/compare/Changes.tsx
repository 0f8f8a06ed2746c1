import { Fragment, type ReactNode } from 'react';
import type { ComparisonOverview } from '../../client/types';
import { changeText, mostMoved, settingText } from '../../core/text/changes';
import { grouped, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { Name } from '../widgets/labels';

type Summary = NonNullable<ComparisonOverview['summary']>;

const SHOWN_GROUPS = 5;
const SHOWN_UNCHANGED = 12;

/** The kinds of tensor and the layers that moved most, and those that did not. */
export function Movement({ summary: { kinds, layers, unchanged, cast } }: { summary: Summary }): ReactNode {
  if (cast || !kinds.some(({ changed }) => changed > 0)) return null;
  const folds = kinds.some(({ tensors }) => tensors > 1);
  if (unchanged.length === 0 && kinds.every(({ relativeL2 }) => relativeL2 === null)) return null;
  if (!folds && layers.length + unchanged.length === 0) return null;
  return (
    <section className="movement" aria-label="What moved">
      {folds && <Groups title="Kinds that moved most" groups={kinds} />}
      <Groups title="Layers that moved most" groups={layers} />
      {unchanged.length > 0 && (
        <p>
          <b>Did not move</b> <span className="muted">{visible(listed(unchanged, SHOWN_UNCHANGED))}</span>
        </p>
      )}
    </section>
  );
}

function Groups({ title, groups }: { title: string; groups: Summary['kinds'] }): ReactNode {
  const shown = mostMoved(groups).slice(0, SHOWN_GROUPS);
  const greatest = Math.max(...shown.map(({ relativeL2 }) => relativeL2 ?? 0)) || 1;
  if (shown.every(({ relativeL2 }) => relativeL2 === null)) return null;
  return (
    <div role="group" aria-label={title}>
      <h3>{title}</h3>
      {shown.map((group) => (
        <Fragment key={group.name}>
          <Name text={group.name} title={`${group.name}: ${group.changed} of ${group.tensors} changed`} />
          <span title="Relative L2">{changeText(group)}</span>
          <span className="label-bar" style={{ width: `${(100 * (group.relativeL2 ?? 0)) / greatest}%` }} />
        </Fragment>
      ))}
    </div>
  );
}

/** Groups for the Structure section: one for the config, the tokenizer and each other source that differs. */
export function SettingChanges({ metadata }: Pick<ComparisonOverview, 'metadata'>): ReactNode {
  return metadata?.sources.map(({ name, differences }) => {
    const own = metadata.changes.filter(({ source }) => source === name);
    const title = visible(name[0].toUpperCase() + name.slice(1));
    return (
      differences > 0 && (
        <div key={name} role="group" aria-label={title}>
          <h3>
            {title} <span className="count">{grouped(differences)}</span>
          </h3>
          <ul>
            {own.map(({ key, a, b }) => (
              <li key={key}>
                {visible(key)} <span className="muted mono">{visible(`${settingText(a)} → ${settingText(b)}`)}</span>
              </li>
            ))}
            {differences > own.length && <li className="muted">And {grouped(differences - own.length)} more.</li>}
          </ul>
        </div>
      )
    );
  });
}
