import { create } from 'zustand';
import type { HeatSource, Method } from '../../client/types';
import { scanOf, type Session } from './machine';
import { useSession } from './session';

/** What the user has asked to download, one tensor or pair at a time. */
const useAllowed = create<Record<string, true>>(() => ({}));

/** The tensor or pair that a view asks about by itself, where the answer takes all its values. */
function subjectOf(method: Method, [first]: unknown[]): HeatSource | undefined {
  if (method === 'summary' || method === 'lines') return { tensor: first as number };
  if (method === 'selectionStats') return { tensor: (first as { tensor: number }).tensor };
  if (method === 'pairHistograms') return { pair: first as number, serial: 0 };
  return method === 'heat' ? (first as HeatSource) : undefined;
}

/** Only a scan that is under way or done implies leave to download. */
function mustAsk(session: Session): boolean {
  const status = scanOf(session)?.status;
  if (status !== 'preparing' && status !== 'stopped') return status === 'offered';
  return session.source?.files.some(({ file }) => 'url' in file) ?? false;
}

/** If this question must wait for the user's leave to download, the function that gives it. */
export function useConsent(method: Method, args: unknown[]): (() => void) | undefined {
  const subject = subjectOf(method, args);
  const epoch = useSession((session) => session.epoch);
  const unasked = useSession((session) => subject !== undefined && mustAsk(session));
  const serial = useSession((session) => session.overview?.comparison?.serial);
  const key =
    subject && 'tensor' in subject ? `${epoch} tensor ${subject.tensor}` : `${epoch} ${serial} pair ${subject?.pair}`;
  const allowed = useAllowed((all) => key in all);
  return unasked && !allowed ? () => useAllowed.setState({ [key]: true }) : undefined;
}
