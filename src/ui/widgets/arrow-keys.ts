// The keys of tabs, radio groups and grids. React Aria's versions would cost the empty page 35 kB.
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

/** How far a key moves a cursor in a grid that shows `page` rows. Undefined for any other key. */
export function moveOfKey(key: string, page: number): [rows: number, columns: number] | undefined {
  const moves: Partial<Record<string, [number, number]>> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [0, -Infinity],
    End: [0, Infinity],
  };
  return moves[key];
}
