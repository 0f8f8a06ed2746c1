// A checkpoint's name is its path in what was opened, and may be all too common. Its title tells it from the others.
import { groupBy } from '../../core/collections';
import { baseName } from '../../core/io/paths';
import type { Detected } from './discovery';
import type { FileOrigin } from './origin';

export interface Titled {
  name: string;
  /** What the name is relative to, as far as it is known. */
  folder?: string;
  /** Whatever else could tell it apart, best first. */
  marks: (string | undefined)[];
}

export function titledOf({ name, format, roots }: Detected, origin: FileOrigin): Titled {
  const path = roots.at(0)?.path ?? name;
  const { folder, modified } = origin.refOf(path) ?? {};
  const time = modified === undefined ? undefined : `saved ${new Date(modified).toLocaleString('sv')}`;
  return { name, folder, marks: [format.name, baseName(path), time] };
}

/** No two are equal, and each is as short as that allows. */
export function distinctTitles(items: Titled[]): string[] {
  const above = items.map(({ folder = '' }) => folder.split('/').filter(Boolean));
  // A hidden file, such as `.metadata`, stands for its folder.
  const own = items.map(({ name }, index) => (name.startsWith('.') && above[index].pop()) || name);
  const titles = [...own];
  const refine = (titleOf: (index: number, rank: number) => string): void => {
    for (const twins of groupBy(titles.keys(), (index) => titles[index]).values()) {
      const longer = twins.map(titleOf);
      if (new Set(longer).size > 1) for (const [rank, index] of twins.entries()) titles[index] = longer[rank];
    }
  };
  const deepest = above.reduce((max, { length }) => Math.max(max, length), 0);
  for (let depth = 1; depth <= deepest; depth++)
    refine((index) => [...above[index].slice(-depth), own[index]].join('/'));
  for (const mark of items.at(0)?.marks.keys() ?? []) {
    refine((index) => (items[index].marks[mark] ? `${titles[index]} (${items[index].marks[mark]})` : titles[index]));
  }
  refine((index, rank) => `${titles[index]} (${rank + 1})`);
  return titles;
}
