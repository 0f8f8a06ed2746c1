import type { ReactNode } from 'react';
import type { FindingKind } from '../../client/types';
import { KINDS } from './kinds';

export function FindingBadge({ kind, fault = false }: { kind: FindingKind; fault?: boolean }): ReactNode {
  const { badge, title, tone } = KINDS[kind];
  return (
    <span className={`badge ${fault && tone === 'neutral' ? 'error' : tone}`} title={title}>
      {badge}
    </span>
  );
}
