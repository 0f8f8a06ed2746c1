// Tabs and radio groups need only this. React Aria's versions cost the empty page 35 kB.
import type { KeyboardEvent } from 'react';

/** Moves the focus among an element's children, and returns the child that now has it. */
export function moveFocus(event: KeyboardEvent<HTMLElement>): HTMLElement | undefined {
  const items = [...event.currentTarget.children] as HTMLElement[];
  const at = items.indexOf(event.target as HTMLElement);
  const targets: Partial<Record<string, number>> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
  const target = targets[event.key];
  if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  event.stopPropagation();
  const item = items.at(target % items.length);
  item?.focus();
  return item;
}
