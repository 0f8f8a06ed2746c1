// Back and Forward go through what was opened, and through its tabs.
import type { SessionClient } from '../../client/session-client';
import { settledOf, type Session } from './machine';
import { closeFiles, openPlanned, viewToRestore } from './opening';
import { useSession } from './session';
import { useView, type TabId } from './view';

/** What an entry of the browser's history holds. Files cannot be stored there, so `visit` names them. */
interface Entry {
  visit: number;
  tab?: TabId;
}

/** How to bring back what was open on a visit that has ended. */
const restorers = new Map<number, (tab: TabId | undefined) => void>();
/** It starts at the time, so that no number repeats after a reload. */
let latest = Date.now();
let visit = latest;
let restoring = false;

function restorerOf(session: Session): (tab: TabId | undefined) => void {
  const { source, overview } = settledOf(session);
  if (!source) return closeFiles;
  const { files, earlier, listAgain } = source;
  const { checkpoint, onShown, inPage } = viewToRestore(source, overview);
  return (tab) => {
    const show = async (): Promise<void> => {
      withoutEntry(() => useView.setState({ tab }));
      await onShown?.();
    };
    void openPlanned(() => ({ files, earlier, checkpoint, onShown: show }), listAgain, inPage);
  };
}

/** Makes a change that adds no entry to the history. */
function withoutEntry(change: () => void): void {
  restoring = true;
  change();
  restoring = false;
}

function clientOf(session: Session): SessionClient | undefined {
  return session.phase === 'opening' ? session.client : session.source?.client;
}

export function followNavigation(): void {
  history.replaceState({ visit } satisfies Entry, '');
  useSession.subscribe((now, before) => {
    const isNew = now.phase === 'opening' ? clientOf(now) !== clientOf(before) : now.phase === 'empty' && before.source;
    if (restoring || !isNew) return;
    const url = new URL(location.href);
    // Opening what the link names adds no entry, or Back would lead to the empty page.
    if (before.epoch === 0 && (url.searchParams.has('demo') || url.searchParams.has('url'))) return;
    restorers.set(visit, restorerOf(before));
    for (const name of ['demo', 'record']) url.searchParams.delete(name);
    history.pushState({ visit: (visit = ++latest) } satisfies Entry, '', url);
  });
  useView.subscribe(({ tab }, before) => {
    if (restoring || tab === before.tab || tab === undefined) return;
    // The tab that a sample or a link starts on adds no entry.
    const isChosen = document.querySelector('[role=tablist]') !== null;
    history[isChosen ? 'pushState' : 'replaceState']({ visit, tab } satisfies Entry, '');
  });
  window.addEventListener('popstate', ({ state }: { state: Entry | null }) => {
    if (!state) return;
    if (state.visit === visit) return withoutEntry(() => useView.setState({ tab: state.tab }));
    const restore = restorers.get(state.visit);
    if (!restore) return location.reload();
    restorers.set(visit, restorerOf(useSession.getState()));
    visit = state.visit;
    withoutEntry(() => restore(state.tab));
  });
}
