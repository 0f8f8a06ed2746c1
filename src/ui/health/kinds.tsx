import type { ReactNode } from 'react';
import type { FindingKind } from '../../client/types';

/** `tone` is a badge's class. */
export const KINDS: Record<FindingKind, { badge: string; title: string; tone: 'error' | 'warning' | 'neutral' }> = {
  nan: { badge: 'NaN', title: 'NaN', tone: 'error' },
  inf: { badge: 'Inf', title: 'Infinite values', tone: 'error' },
  empty: { badge: 'empty', title: 'No values', tone: 'error' },
  outlier: { badge: 'outlier', title: 'Outliers', tone: 'warning' },
  'all-zero': { badge: 'all zero', title: 'All zeros', tone: 'warning' },
  'float16-overflow': { badge: '> f16', title: 'Too large for float16', tone: 'warning' },
  constant: { badge: 'constant', title: 'One value throughout', tone: 'warning' },
  'config-mismatch': { badge: 'config', title: 'At odds with config.json', tone: 'error' },
  'wrapped-names': { badge: 'wrapped', title: "A wrapper's names", tone: 'error' },
  'missing-tensor': { badge: 'missing', title: 'Missing tensors', tone: 'error' },
  'untied-head': { badge: 'untied', title: 'Tied by the config alone', tone: 'error' },
  'tokenizer-mismatch': { badge: 'tokenizer', title: 'At odds with the tokenizer', tone: 'error' },
  'dead-adapter': { badge: 'dead', title: 'An adapter that does nothing', tone: 'error' },
  'unexpected-tensor': { badge: 'unused', title: 'Tensors that no loader uses', tone: 'neutral' },
  'stop-token': { badge: 'stop', title: 'Stop tokens', tone: 'neutral' },
  'unlike-siblings': { badge: 'unlike', title: 'Unlike their siblings', tone: 'warning' },
  'impossible-value': { badge: 'impossible', title: 'Impossible values', tone: 'error' },
  'zero-run': { badge: 'zero run', title: 'Runs of zeros', tone: 'error' },
  'zero-rows': { badge: 'zero rows', title: 'Rows of zeros', tone: 'neutral' },
  'outlier-channel': { badge: 'channel', title: 'Outlier rows or columns', tone: 'neutral' },
  duplicate: { badge: 'duplicate', title: 'Duplicates', tone: 'neutral' },
};

export function FindingBadge({ kind, fault = false }: { kind: FindingKind; fault?: boolean }): ReactNode {
  const { badge, title, tone } = KINDS[kind];
  return (
    <span className={`badge ${fault && tone === 'neutral' ? 'error' : tone}`} title={title}>
      {badge}
    </span>
  );
}
