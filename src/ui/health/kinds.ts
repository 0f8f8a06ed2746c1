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
  'unlike-siblings': { badge: 'unlike', title: 'Unlike their siblings', tone: 'warning' },
  'impossible-value': { badge: 'impossible', title: 'Impossible values', tone: 'error' },
  'zero-run': { badge: 'zero run', title: 'Runs of zeros', tone: 'error' },
  'zero-rows': { badge: 'zero rows', title: 'Rows of zeros', tone: 'neutral' },
  'outlier-channel': { badge: 'channel', title: 'Outlier rows or columns', tone: 'neutral' },
  duplicate: { badge: 'duplicate', title: 'Duplicates', tone: 'neutral' },
};
