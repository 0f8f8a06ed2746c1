import type { Tick } from './Axes';

/** Wide enough for any digit or letter of a label. */
const CHARACTER_PIXELS = 7;
const GAP = 6;

/** Those whose labels do not touch. The middle one comes first, and then the others from the ends inwards. */
export function labelsApart(marks: Tick[]): Tick[] {
  const middle = (marks.length - 1) / 2;
  const rank = (mark: Tick): number => Math.abs(marks.indexOf(mark) - middle) || Infinity;
  const touch = (a: Tick, b: Tick): boolean =>
    Math.abs(a.at - b.at) < ((a.label.length + b.label.length) * CHARACTER_PIXELS) / 2 + GAP;
  const shown: Tick[] = [];
  for (const mark of marks.toSorted((a, b) => rank(b) - rank(a)))
    if (!shown.some((other) => touch(mark, other))) shown.push(mark);
  return marks.filter((mark) => shown.includes(mark));
}
