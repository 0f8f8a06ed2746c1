import type { ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { visible } from '../../core/text/visible';
import { ToneIcon } from '../widgets/ToneIcon';

/** The verdict in a few words. Health has the rest. */
export function VerdictBadge({ verdict }: { verdict: Overview['verdict'] | undefined }): ReactNode {
  return (
    <span role="status" className={`row ${verdict?.tone ?? ''}`} title={verdict && visible(verdict.text)}>
      {verdict && <ToneIcon tone={verdict.tone} />}
      {verdict?.brief}
    </span>
  );
}
