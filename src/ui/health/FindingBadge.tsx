import type { ReactNode } from 'react';
import type { FindingKind } from '../../client/types';
import { KINDS } from './kinds';

export function FindingBadge({ kind }: { kind: FindingKind }): ReactNode {
  const { badge, title, tone } = KINDS[kind];
  return (
    <span className={`badge ${tone}`} title={title}>
      {badge}
    </span>
  );
}
