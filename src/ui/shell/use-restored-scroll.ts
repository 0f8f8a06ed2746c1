import { useEffect } from 'react';
import { scrollPositions } from '../session/view';

const PANES = '.scroll, .data-table';
/** A pane is long enough to scroll only once the session has answered. */
const RESTORE_MS = 1000;

/** Brings a tab's panes back to where they were scrolled. */
export function useRestoredScroll(tab: string | undefined): void {
  useEffect(() => {
    if (tab === undefined) return undefined;
    const keyOf = (pane: Element): string => `${tab} ${pane.className} ${pane.ariaLabel}`;
    const waiting = new Map([...scrollPositions].filter(([key]) => key.startsWith(`${tab} `)));
    const listening = new AbortController();
    const note = ({ target }: Event): void => {
      if (target instanceof Element && target.matches(PANES) && target.isConnected)
        scrollPositions.set(keyOf(target), target.scrollTop);
    };
    document.addEventListener('scroll', note, { capture: true, signal: listening.signal });
    const until = performance.now() + RESTORE_MS;
    const restore = (): void => {
      if (listening.signal.aborted || waiting.size === 0 || performance.now() > until) return;
      for (const pane of document.querySelectorAll(PANES)) {
        const top = waiting.get(keyOf(pane));
        if (top === undefined || pane.scrollHeight - pane.clientHeight < top - 1) continue;
        pane.scrollTop = top;
        waiting.delete(keyOf(pane));
      }
      requestAnimationFrame(restore);
    };
    restore();
    return () => listening.abort();
  }, [tab]);
}
