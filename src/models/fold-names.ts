import { groupBy } from '../core/collections';

export interface Folded {
  /** Such as `layers.{0-31}.attn.bias`. */
  name: string;
  other?: string;
  detail: string;
  count: number;
}

const NUMBER = /\d+/;

/** "0-3, 7". */
function numberRanges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  const texts = runs.map(([first, last]) => (first === last ? String(first) : `${first}-${last}`));
  return (texts.length > 6 ? [...texts.slice(0, 4), '…', texts.at(-1)] : texts).join(', ');
}

/** Writes names that differ only in their numbers as one. */
function foldedName(names: string[]): string {
  const numbers = names.map((name) => name.match(new RegExp(NUMBER, 'g')) ?? []);
  let place = 0;
  return names[0].replace(new RegExp(NUMBER, 'g'), (own) => {
    const all = numbers.map((found) => found[place]);
    place++;
    return all.every((number) => number === own) ? own : `{${numberRanges(all.map(Number))}}`;
  });
}

/** Folds repeated layers into one line: those whose names and `other` names match but for numbers, with the same detail. */
export function foldLayers(items: { name: string; other?: string; detail: string }[]): Folded[] {
  const pattern = (name = ''): string[] => name.split(NUMBER);
  return [
    ...groupBy(items, ({ name, other, detail }) => JSON.stringify([pattern(name), pattern(other), detail])).values(),
  ].map((group) => ({
    name: foldedName(group.map(({ name }) => name)),
    other: group[0].other === undefined ? undefined : foldedName(group.map(({ other = '' }) => other)),
    detail: group[0].detail,
    count: group.length,
  }));
}
