import { useEffect, useEffectEvent, useState } from 'react';

/** Makes all but an element and its ancestors inert, and returns those that it changed. */
function isolate(element: HTMLElement): Element[] {
  const parent = element.parentElement;
  if (!parent || element === document.body) return [];
  const others = [...parent.children].filter((other) => other !== element && !other.hasAttribute('inert'));
  for (const other of others) other.toggleAttribute('inert', true);
  return [...others, ...isolate(parent)];
}

/** Whether an element has the whole page, which F turns on and off. It stays mounted, and so keeps its state. */
export function useFullPage(element: HTMLElement | null): [full: boolean, setFull: (full: boolean) => void] {
  const [full, setFull] = useState(false);
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const typing = event.target instanceof Element && event.target.matches('input, textarea, select');
    if (event.key === 'Escape' && full) setFull(false);
    else if (event.key.toLowerCase() === 'f' && !typing && element?.checkVisibility()) setFull(!full);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listening = new AbortController();
    window.addEventListener('keydown', (event) => onKey(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  useEffect(() => {
    if (!full || !element) return undefined;
    const before = document.activeElement;
    const others = isolate(element);
    element.querySelector<HTMLElement>('[role=grid], canvas')?.focus();
    return () => {
      for (const other of others) other.removeAttribute('inert');
      if (before instanceof HTMLElement) before.focus();
    };
  }, [full, element]);
  return [full, setFull];
}
