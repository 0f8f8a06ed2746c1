import { useEffect } from 'react';
import { useView } from '../session/view';
import { useListener } from '../widgets/use-listener';

/** Makes all but an element and its ancestors inert, and returns those that it changed. */
function isolate(element: HTMLElement): Element[] {
  const parent = element.parentElement;
  if (!parent || element === document.body) return [];
  const others = [...parent.children].filter((other) => other !== element && !other.hasAttribute('inert'));
  for (const other of others) other.toggleAttribute('inert', true);
  return [...others, ...isolate(parent)];
}

function focusValues(element: HTMLElement | null): void {
  element?.querySelector<HTMLElement>('[role=grid], canvas')?.focus();
}

/** Whether a tensor's element has the whole page, which F turns on and off. It keeps it from one step to the next. */
export function useFullPage(
  name: string,
  element: HTMLElement | null,
): [full: boolean, setFull: (full: boolean) => void] {
  const full = useView(({ fullPage }) => fullPage === name);
  const setFull = (wanted: boolean): void => useView.setState({ fullPage: wanted ? name : undefined });
  useEffect(() => {
    if (useView.getState().fullPage !== name) useView.setState({ fullPage: undefined });
  }, [name]);
  useListener(window, 'keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const typing = event.target instanceof Element && event.target.matches('input, textarea, select');
    // In a field, Esc leaves only the field.
    if (event.key === 'Escape' && full && typing) focusValues(element);
    else if (event.key === 'Escape' && full) setFull(false);
    else if (event.key.toLowerCase() === 'f' && !typing && element?.checkVisibility()) setFull(!full);
    else return;
    event.preventDefault();
  });

  useEffect(() => {
    if (!full || !element) return undefined;
    const before = document.activeElement;
    const others = isolate(element);
    focusValues(element);
    return () => {
      for (const other of others) other.removeAttribute('inert');
      if (before instanceof HTMLElement) before.focus();
    };
  }, [full, element]);
  return [full, setFull];
}
