import type { ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { visible } from '../../core/text/visible';
import { Icon } from './Icon';

type Tone = Overview['verdict']['tone'];

const ICONS = { good: 'check', bad: 'error', warn: 'warning' } as const;

/** Nothing while a verdict is still open, so that no tick shows too early. */
export function ToneIcon({ tone }: { tone: Tone }): ReactNode {
  return tone !== 'muted' && <Icon name={ICONS[tone]} />;
}

/** A tab's heading, in which only the first sentence stands out. */
export function Verdict({ tone, text }: { tone: Tone | undefined; text: string }): ReactNode {
  const [first, ...rest] = visible(text).split(/(?<=\.) /);
  return (
    <h2 className={`verdict row ${tone ?? ''}`}>
      {tone && <ToneIcon tone={tone} />}
      <span>
        {first}
        {rest.length > 0 && <span className="verdict-basis"> {rest.join(' ')}</span>}
      </span>
    </h2>
  );
}
