import type { ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { Icon } from './Icon';

const ICONS = { good: 'check', bad: 'error', warn: 'warning' } as const;

/** Nothing while a verdict is still open, so that no tick shows too early. */
export function ToneIcon({ tone }: { tone: Overview['verdict']['tone'] }): ReactNode {
  return tone !== 'muted' && <Icon name={ICONS[tone]} />;
}
