// Browsers do not report changes to a file, so the page polls for them. Otherwise it would show stale results.
import { replaceEqualDeep } from '@tanstack/react-query';
import { problemOf } from './outcome';
import { queries } from './queries';
import { dispatch, useSession } from './session';

const MIN_PAUSE_MS = 2000;
/** Each poll reads a little of every file, and polling may take this share of the time. */
const MAX_TIME_SHARE = 0.02;

/** Asks the session whether its files have changed, and shows the result. */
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
    if (event.type !== 'updated' || event.action.type !== 'error') return;
    if (problemOf(event.action.error)?.code === 'file-changed') void confirmFiles();
  });
  const poll = async (): Promise<void> => {
    const start = performance.now();
    const { phase, overview } = useSession.getState();
    // A server is asked only when something is read from it.
    if (phase === 'ready' && overview.remoteBytes === 0 && !document.hidden) await confirmFiles();
    setTimeout(() => void poll(), Math.max(MIN_PAUSE_MS, (performance.now() - start) / MAX_TIME_SHARE));
  };
  void poll();
}
