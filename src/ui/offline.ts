import { isLauncherPage } from './session/connection';
import { scanOf } from './session/machine';
import { useSession } from './session/session';

/** How long the page must have been at rest, so that storing it never competes with a first drop. */
const REST_MS = 3000;

async function store(): Promise<void> {
  await navigator.serviceWorker.register('offline.service-worker.js');
  // A service worker's own script never comes from the cache, so the one for downloads is set up now as well.
  await (await import('../client/saving')).downloadService();
}

/** Stores the page for use with no network. */
export function keepOffline(): void {
  // The launcher's token is new each time, so a copy under it would never be used again.
  if (import.meta.env.DEV || !('serviceWorker' in navigator) || isLauncherPage()) return;
  const timer = setInterval(() => {
    const session = useSession.getState();
    if (session.phase === 'opening' || scanOf(session)?.status === 'running') return;
    clearInterval(timer);
    // Where the browser forbids it, the page works as before, online.
    store().catch(() => {});
  }, REST_MS);
}
