import type { ReactNode } from 'react';
import { visible } from '../../core/text/visible';

/** Only the first sentence stands out. */
export function VerdictText({ text }: { text: string }): ReactNode {
  const [first, ...rest] = visible(text).split(/(?<=\.) /);
  return (
    <span>
      {first}
      {rest.length > 0 && <span className="verdict-basis"> {rest.join(' ')}</span>}
    </span>
  );
}
