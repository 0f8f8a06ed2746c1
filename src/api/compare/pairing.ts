import { groupBy } from '../../core/collections';
import { neutralSpelling } from '../../models/names/tensorflow';
import { withoutWrappers } from '../../models/names/wrappers';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { replacerOf } from '../open/origin';
import type { Alignment, AutoRule } from './alignment';
import { pairsWithGguf, swapped } from './gguf-pairs';
import { expectedLayout } from './layouts';
import type { Pair } from './pair';
import { inRoots } from './roots';

export interface Pairing {
  pairs: Pair[];
  onlyInA: Entry[];
  onlyInB: Entry[];
  /** The patterns of the user's rules that matched no name. */
  idleRules: string[];
}

/** A tensor that has no partner yet, under the name that the rules have made of its own so far. */
interface Unpaired {
  entry: Entry;
  name: string;
  rules: AutoRule[];
}

/** Each makes one side's names more like the other's. */
const NAME_RULES: [AutoRule, (name: string) => string][] = [
  ['wrappers', withoutWrappers],
  ['spellings', neutralSpelling],
];

export async function pairUp(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Pairing> {
  const isAutomatic = alignment.by === 'name' && !alignment.roots && !alignment.without?.includes('layouts');
  if (!isAutomatic) return pairByNames(a, b, alignment);
  const { asTwinOf } = await import('../layouts/twin');
  const [twinOfB, twinOfA] = [await asTwinOf(a, b), await asTwinOf(b, a)];
  const pairing = await pairByNames(twinOfB ?? a, twinOfA ?? b, alignment);
  for (const pair of (twinOfB ?? twinOfA) ? pairing.pairs : []) pair.rules = ['layouts', ...(pair.rules ?? [])];
  return pairing;
}

async function pairByNames(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Pairing> {
  const sides = sidesOf(a, b, alignment);
  const [inA, inB] = sides.map((side) => side.map(({ item }) => item));
  if (alignment.by === 'position') {
    const shared = Math.min(inA.length, inB.length);
    const pairs = inA.slice(0, shared).map((entry, index) => ({ a: entry, b: inB[index], renamed: false }));
    return { pairs, onlyInA: inA.slice(shared), onlyInB: inB.slice(shared), idleRules: [] };
  }
  const { names, idleRules } = await ruledNames(a, sides[0], alignment);
  const isOn = (rule: AutoRule): boolean => !alignment.without?.includes(rule);
  let left = inA.map((entry, index): Unpaired => ({ entry, name: names[index], rules: [] }));
  let right = sides[1].map(({ item: entry, name }): Unpaired => ({ entry, name, rules: [] }));
  let pairs: Pair[] = [];
  const takeEqualNames = (): void => {
    const [claims, offers] = [left, right].map((side) => groupBy(side, ({ name }) => name));
    // A name that several tensors have pairs none of them.
    const isPaired = ({ name }: Unpaired): boolean => claims.get(name)?.length === 1 && offers.get(name)?.length === 1;
    for (const offer of right.filter(isPaired)) {
      const [claim] = claims.get(offer.name) ?? [];
      pairs.push({
        a: claim.entry,
        b: offer.entry,
        renamed: false,
        rules: [...new Set([...claim.rules, ...offer.rules])],
      });
    }
    [left, right] = [left, right].map((side) => side.filter((one) => !isPaired(one)));
  };
  takeEqualNames();
  if (isOn('gguf-names')) {
    const [ofA, ofB] = [
      { checkpoint: a, unpaired: left },
      { checkpoint: b, unpaired: right },
    ];
    pairs = [...pairs, ...pairsWithGguf(ofA, ofB, isOn), ...pairsWithGguf(ofB, ofA, isOn).map(swapped)];
    const [pairedInA, pairedInB] = [new Set(pairs.map((pair) => pair.a)), new Set(pairs.map((pair) => pair.b))];
    left = left.filter(({ entry }) => !pairedInA.has(entry));
    right = right.filter(({ entry }) => !pairedInB.has(entry));
  }
  for (const [rule, rename] of NAME_RULES) {
    if (!isOn(rule) || left.length === 0 || right.length === 0) continue;
    [left, right] = [left, right].map((side) =>
      side.map((one) => ({
        ...one,
        name: rename(one.name),
        rules: rename(one.name) === one.name ? one.rules : [...one.rules, rule],
      })),
    );
    takeEqualNames();
  }
  for (const pair of pairs) {
    const layout = expectedLayout(pair, a.metadata, b.metadata);
    if (layout && isOn(layout.rule)) Object.assign(pair, { layout, rules: [...(pair.rules ?? []), layout.rule] });
  }
  const [onlyInA, onlyInB] = [left, right].map((side) => side.map(({ entry }) => entry));
  return { pairs: pairs.sort((x, y) => x.b.id - y.b.id), onlyInA, onlyInB, idleRules };
}

/** The tensors that take part, under the names that they have there. */
export function sidesOf(a: OpenCheckpoint, b: OpenCheckpoint, { roots }: Alignment): { item: Entry; name: string }[][] {
  return inRoots([a.weights, b.weights], ({ tensor }) => tensor.name, roots);
}

/** A's names after the user's rules. */
export async function ruledNames(
  a: OpenCheckpoint,
  side: { name: string }[],
  { rules = [] }: Alignment,
): Promise<{ names: string[]; idleRules: string[] }> {
  let names = side.map(({ name }) => name);
  const idleRules: string[] = [];
  for (const { pattern, replacement } of rules) {
    const ruled = await replacerOf(a.origin)(names, pattern, replacement);
    if (ruled.every((name) => name === null)) idleRules.push(pattern);
    names = names.map((name, index) => ruled[index] ?? name);
  }
  return { names, idleRules };
}
