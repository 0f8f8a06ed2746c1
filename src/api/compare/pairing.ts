import type { Replace } from '../../convert/request';
import { groupBy } from '../../core/collections';
import type { Entry } from '../open/entry';

/** How A's tensors find their counterparts in B. */
export interface Alignment {
  by: 'name' | 'position';
  /** Applied to A's names, one after another. */
  rules?: { pattern: string; replacement: string }[];
}

export interface Pairing {
  pairs: [a: Entry, b: Entry][];
  onlyInA: Entry[];
  onlyInB: Entry[];
  /** The patterns of the rules that matched no name. */
  idleRules: string[];
}

export async function pairUp(
  a: Entry[],
  b: Entry[],
  { by, rules = [] }: Alignment,
  replace: Replace,
): Promise<Pairing> {
  if (by === 'position') {
    const shared = Math.min(a.length, b.length);
    return {
      pairs: a.slice(0, shared).map((entry, index) => [entry, b[index]]),
      onlyInA: a.slice(shared),
      onlyInB: b.slice(shared),
      idleRules: [],
    };
  }
  let names = a.map(({ tensor }) => tensor.name);
  const idleRules: string[] = [];
  for (const { pattern, replacement } of rules) {
    const ruled = await replace(names, pattern, replacement);
    if (ruled.every((name) => name === null)) idleRules.push(pattern);
    names = names.map((name, index) => ruled[index] ?? name);
  }
  const claims = groupBy(a.entries(), ([index]) => names[index]);
  // A name that the rule gives to several tensors pairs none of them.
  const pairs = b.flatMap((entry): Pairing['pairs'] => {
    const claimants = claims.get(entry.tensor.name);
    return claimants?.length === 1 ? [[claimants[0][1], entry]] : [];
  });
  const paired = new Set(pairs.flat());
  return {
    pairs,
    onlyInA: a.filter((entry) => !paired.has(entry)),
    onlyInB: b.filter((entry) => !paired.has(entry)),
    idleRules,
  };
}
