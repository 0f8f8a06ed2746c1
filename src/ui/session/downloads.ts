import { create } from 'zustand';
import type { HeatSource, Method } from '../../client/types';
import { scanOf } from './machine';
import { useSession } from './session';

/** What the user has asked to download, one tensor or pair at a time. */
const useAllowed = create<Record<string, true>>(() => ({}));

/** The tensor or pair that a view asks about by itself, where the answer takes all its values. */
function subjectOf(method: Method, [first]: unknown[]): HeatSource | undefined {
  if (method === 'summary') return { tensor: first as number };
  if (method === 'pairHistograms') return { pair: first as number, serial: 0 };
  return method === 'heat' ? (first as HeatSource) : undefined;
}

/** If this question must wait for the user's leave to download, the function that gives it. */
export function useConsent(method: Method, args: unknown[]): (() => void) | undefined {
  const subject = subjectOf(method, args);
  const epoch = useSession((session) => session.epoch);
  const unasked = useSession((session) => subject !== undefined && scanOf(session)?.status === 'offered');
  const key = subject && 'tensor' in subject ? `${epoch} tensor ${subject.tensor}` : `${epoch} pair ${subject?.pair}`;
  const allowed = useAllowed((all) => key in all);
  return unasked && !allowed ? () => useAllowed.setState({ [key]: true }) : undefined;
}
