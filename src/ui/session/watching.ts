// Browsers do not report changes to a file, so the page polls for them. Otherwise it would show stale results.
import { replaceEqualDeep } from '@tanstack/react-query';
import { ProblemError } from '../../core/model/problem';
import { queries } from './queries';
import { dispatch, useSession } from './session';

const MIN_PAUSE_MS = 2000;
/** A look costs a tiny read of each file, and may take this share of the time. */
const MAX_TIME_SHARE = 0.02;

/** Has the session look at its files, and shows what it finds. */
export async function confirmFiles(): Promise<void> {
  const { source, overview: before, epoch } = useSession.getState();
  if (!source || !before?.checkpoint) return;
  const overview = await source.client.remote.confirmFiles().catch(() => undefined);
  // An overview that arrived meanwhile is newer.
  if (!overview || useSession.getState().overview !== before) return;
  const merged = replaceEqualDeep(before, overview);
  if (merged !== before) dispatch({ type: 'overview-changed', epoch, overview: merged });
}

export function watchFiles(): void {
  queries.getQueryCache().subscribe((event) => {
    const thrown: unknown = event.type === 'updated' && event.action.type === 'error' && event.action.error;
    if (thrown instanceof ProblemError && thrown.problem.code === 'file-changed') void confirmFiles();
  });
  const look = async (): Promise<void> => {
    const start = performance.now();
    const { phase, overview } = useSession.getState();
    // A server is asked only when something is read from it.
    if (phase === 'ready' && overview.remoteBytes === 0 && !document.hidden) await confirmFiles();
    setTimeout(() => void look(), Math.max(MIN_PAUSE_MS, (performance.now() - start) / MAX_TIME_SHARE));
  };
  void look();
}
