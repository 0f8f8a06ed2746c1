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
const ways = new Map<number, (tab: TabId | undefined) => void>();
/** Unlike any of an earlier load of the page. */
let latest = Date.now();
let visit = latest;
let returning = false;

function wayBackTo(session: Session): (tab: TabId | undefined) => void {
  const { source, overview } = settledOf(session);
  if (!source) return closeFiles;
  const { files, earlier, listAgain } = source;
  const { checkpoint, onShown, inPage } = viewToRestore(source, overview);
  return (tab) => {
    const show = async (): Promise<void> => {
      quietly(() => useView.setState({ tab }));
      await onShown?.();
    };
    void openPlanned(() => ({ files, earlier, checkpoint, onShown: show }), listAgain, inPage);
  };
}

function quietly(change: () => void): void {
  returning = true;
  change();
  returning = false;
}

function clientOf(session: Session): SessionClient | undefined {
  return session.phase === 'opening' ? session.client : session.source?.client;
}

export function followNavigation(): void {
  history.replaceState({ visit } satisfies Entry, '');
  useSession.subscribe((now, before) => {
    const isNew = now.phase === 'opening' ? clientOf(now) !== clientOf(before) : now.phase === 'empty' && before.source;
    if (returning || !isNew) return;
    const url = new URL(location.href);
    // A link's own files take the place of the page that was empty while they were looked up.
    if (before.epoch === 0 && (url.searchParams.has('demo') || url.searchParams.has('url'))) return;
    ways.set(visit, wayBackTo(before));
    for (const name of ['demo', 'record']) url.searchParams.delete(name);
    history.pushState({ visit: (visit = ++latest) } satisfies Entry, '', url);
  });
  useView.subscribe(({ tab }, before) => {
    if (returning || tab === before.tab || tab === undefined) return;
    // The tab that a sample or a link starts on is no step of its own.
    const isChosen = document.querySelector('[role=tablist]') !== null;
    history[isChosen ? 'pushState' : 'replaceState']({ visit, tab } satisfies Entry, '');
  });
  window.addEventListener('popstate', ({ state }: { state: Entry | null }) => {
    if (!state) return;
    if (state.visit === visit) return quietly(() => useView.setState({ tab: state.tab }));
    const way = ways.get(state.visit);
    if (!way) return location.reload();
    ways.set(visit, wayBackTo(useSession.getState()));
    visit = state.visit;
    quietly(() => way(state.tab));
  });
}
