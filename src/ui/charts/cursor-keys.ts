import type { DOMAttributes, KeyboardEvent } from 'react';
import { clamp } from '../../core/clamp';

const PAGE_STEPS = 10;

interface Cursor {
  at: number | undefined;
  count: number;
  moveTo: (index: number | undefined, extending: boolean) => void;
  /** What other keys do, by the key's name. */
  actions?: Partial<Record<string, () => void>>;
}

/** Props that let the keys go along a chart's items, as the pointer does. */
export function cursorKeys({ at, count, moveTo, actions }: Cursor): DOMAttributes<Element> & { tabIndex: 0 } {
  const from = at ?? -1;
  const targets: Partial<Record<string, number>> = {
    ArrowLeft: from - 1,
    ArrowRight: from + 1,
    PageUp: from - PAGE_STEPS,
    PageDown: from + PAGE_STEPS,
    Home: 0,
    End: count - 1,
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (count === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const [target, action] = [targets[event.key], actions?.[event.key]];
    if (target !== undefined) moveTo(clamp(target, 0, count - 1), event.shiftKey);
    else if (action) action();
    else return;
    event.preventDefault();
  };
  return { tabIndex: 0, onKeyDown, onBlur: () => moveTo(undefined, false) };
}
