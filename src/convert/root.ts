// One part of a checkpoint, such as `state_dict` or an average's copy, taken as the whole.
import { groupBy } from '../core/collections';
import { fail } from '../core/model/problem';
import { quotedList } from '../core/text/humanize';

const MAX_PARTS = 100;

/** The name within the part. Undefined for a tensor outside it. */
export function nameWithin(name: string, root: string | undefined): string | undefined {
  if (root === undefined) return name;
  const isInside = name.startsWith(root) && /^[./:]./s.test(name.slice(root.length));
  return isInside ? name.slice(root.length + 1) : undefined;
}

/** What could be a root: the first words of the names, and then the first two. */
export function partsAmong(names: readonly string[]): string[] {
  const partsBy = (pattern: RegExp): string[] =>
    [...groupBy(names, (name) => pattern.exec(name)?.[0])]
      .sort(([, a], [, b]) => b.length - a.length)
      .flatMap(([part]) => part ?? []);
  return [...partsBy(/^[^./:]+(?=[./:].)/), ...partsBy(/^[^./:]+[./:][^./:]+(?=[./:].)/)].slice(0, MAX_PARTS);
}

/** A part may be typed with the separator that ends it. */
export function parseRoot(typed: string, names: readonly string[]): string | undefined {
  if (typed.trim() === '') return undefined;
  const root = typed.trim().replace(/[./:]$/, '');
  if (names.some((name) => nameWithin(name, root) !== undefined)) return root;
  const parts = partsAmong(names);
  const known = parts.length > 0 ? `The parts are ${quotedList(parts)}.` : 'These names have no parts.';
  return fail('bad-option', `No tensor lies in a part named "${root}". ${known}`);
}
