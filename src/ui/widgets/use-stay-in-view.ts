import { useEffect } from 'react';

/** Scrolls to an element for each new `reason`, and follows it as its pane fills, until the user takes over. */
export function useStayInView(element: HTMLElement | null, reason: object | undefined): void {
  useEffect(() => {
    const pane = element?.closest('.scroll');
    if (!element || !pane || !reason) return undefined;
    const observer = new ResizeObserver(() => element.scrollIntoView({ block: 'nearest' }));
    const observeSections = (): void => {
      for (const section of pane.children) observer.observe(section);
    };
    const arrivals = new MutationObserver(observeSections);
    arrivals.observe(pane, { childList: true });
    observeSections();
    const listening = new AbortController();
    const stop = (): void => {
      observer.disconnect();
      arrivals.disconnect();
      listening.abort();
    };
    for (const type of ['wheel', 'pointerdown', 'keydown'])
      pane.addEventListener(type, stop, { signal: listening.signal, passive: true });
    return stop;
  }, [element, reason]);
}
