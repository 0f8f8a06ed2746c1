import { groupBy } from '../core/collections';

export interface Folded {
  /** Such as `layers.{0-31}.attn.bias`. */
  name: string;
  other?: string;
  detail: string;
  count: number;
}

const NUMBER = /\d+/g;

/** "0-3, 7". */
export function numberRanges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  const texts = runs.map(([first, last]) => (first === last ? String(first) : `${first}-${last}`));
  return (texts.length > 6 ? [...texts.slice(0, 4), '…', texts.at(-1)] : texts).join(', ');
}

/** Equal for names that differ only in their numbers. */
export function namePattern(name: string): string {
  return JSON.stringify(name.split(NUMBER));
}

type Item = Omit<Folded, 'count'>;

/** Each name's numbers, at the places where they are not all the same. */
function varyingNumbers(names: string[]): string[][] {
  const numbers = names.map((name): string[] => name.match(NUMBER) ?? []);
  const places = numbers[0].flatMap((first, place) => (numbers.every((own) => own[place] === first) ? [] : place));
  return numbers.map((own) => places.map((place) => own[place]));
}

function foldedName(names: string[]): string {
  const numbers = names.map((name) => name.match(NUMBER) ?? []);
  let place = 0;
  return names[0].replace(NUMBER, (own) => {
    const all = numbers.map((found) => found[place]);
    place++;
    return all.every((number) => number === own) ? own : `{${numberRanges(all.map(Number))}}`;
  });
}

/**
 * Splits a group until each part folds exactly: every name that the fold spells out exists, and the `other` names
 * fold in step with the names.
 */
function exactGroups(group: Item[]): Item[][] {
  if (group.length === 1) return [group];
  const own = varyingNumbers(group.map(({ name }) => name));
  if (own[0].length === 0) return group.map((item) => [item]);
  const splitBy = (keyOf: (index: number) => string): Item[][] =>
    [...groupBy(group.keys(), keyOf).values()].map((members) => members.map((index) => group[index]));
  if (group[0].other !== undefined) {
    const others = varyingNumbers(group.map(({ other = '' }) => other));
    const shift = (index: number): string =>
      own[index].map((number, at) => Number(others[index][at]) - Number(number)).join();
    const parts = splitBy(others[0].length === own[0].length ? shift : String);
    if (parts.length > 1) return parts.flatMap(exactGroups);
  }
  const spelled = own[0].reduce((count, _, at) => count * new Set(own.map((numbers) => numbers[at])).size, 1);
  return spelled === group.length || own[0].length === 1
    ? [group]
    : splitBy((index) => own[index].at(-1) ?? '').flatMap(exactGroups);
}

/** Folds repeated layers into one line: those whose names and `other` names match but for numbers, with the same detail. */
export function foldLayers(items: Item[]): Folded[] {
  const alike = groupBy(items, ({ name, other = '', detail }) => namePattern(name) + namePattern(other) + detail);
  return [...alike.values()].flatMap(exactGroups).map((group) => ({
    name: foldedName(group.map(({ name }) => name)),
    other: group[0].other === undefined ? undefined : foldedName(group.map(({ other = '' }) => other)),
    detail: group[0].detail,
    count: group.length,
  }));
}
