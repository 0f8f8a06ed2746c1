import type { HeatSource, Method } from '../../client/types';
import { scanOf, type Session } from './machine';
import { useSession } from './session';
import { useView } from './view';

/** The tensor or pair whose values this request would read in full. */
function subjectOf(method: Method, [first]: unknown[]): HeatSource | undefined {
  if (method === 'summary' || method === 'channels') return { tensor: first as number };
  if (method === 'selectionStats') return { tensor: (first as { tensor: number }).tensor };
  if (method === 'pairHistograms') return { pair: first as number, serial: 0 };
  return method === 'heat' ? (first as HeatSource) : undefined;
}

/** Only a scan that is under way or done implies consent to download. */
function mustAsk(session: Session): boolean {
  const status = scanOf(session)?.status;
  if (status !== 'preparing' && status !== 'stopped') return status === 'offered';
  return session.source?.files.some(({ file }) => 'url' in file) ?? false;
}

/** If this question must wait for the user's consent to download, the function that gives it. */
export function useConsent(method: Method, args: unknown[]): (() => void) | undefined {
  const subject = subjectOf(method, args);
  const unasked = useSession((session) => subject !== undefined && mustAsk(session));
  const serial = useSession((session) => session.overview?.comparison?.serial);
  const key = subject && 'tensor' in subject ? `tensor ${subject.tensor}` : `${serial} pair ${subject?.pair}`;
  const allowed = useView(({ allowedDownloads }) => allowedDownloads.includes(key));
  return unasked && !allowed
    ? () => useView.setState(({ allowedDownloads }) => ({ allowedDownloads: [...allowedDownloads, key] }))
    : undefined;
}
