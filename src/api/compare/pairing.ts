// Finds each tensor's partner in the other checkpoint, from the listings alone.
import { applyRenameRules } from '../../convert/rename';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { replacerOf } from '../open/origin';
import { filterEntries, NO_FILTER } from '../table/filter';
import type { Alignment, AutoRule } from './alignment';
import { pairsWithGguf, swapped } from './gguf-pairs';
import { expectedLayout } from './layouts';
import { filterPairing, Matcher, type Pairing, type Unpaired } from './matching';
import type { Pair } from './pair';
import { inRoots } from './roots';

export async function pairAndFilter(
  a: OpenCheckpoint,
  b: OpenCheckpoint,
  alignment: Alignment,
): Promise<Pairing<Pair>> {
  const all = await pairUp(a, b, alignment);
  if (!alignment.filter) return all;
  const filter = { ...NO_FILTER, text: alignment.filter };
  const passing = new Set<Entry>(await filterEntries([...a.weights, ...b.weights], filter, a.origin.platform));
  return filterPairing(all, (entry) => passing.has(entry));
}

async function pairUp(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Pairing<Pair>> {
  if (alignment.by === 'position') {
    const [inA, inB] = sidesOf(a, b, alignment);
    const matcher = new Matcher(inA, inB);
    matcher.matchPositions();
    return matcher.pairing();
  }
  if (alignment.roots || alignment.without?.includes('layouts')) return pairByNames(a, b, alignment);

  const { asTwinOf } = await import('../layouts/twin');
  const [twinOfB, twinOfA] = [await asTwinOf(a, b), await asTwinOf(b, a)];
  const pairing = await pairByNames(twinOfB ?? a, twinOfA ?? b, alignment);
  if (twinOfB ?? twinOfA) for (const pair of pairing.pairs) pair.rules = ['layouts', ...(pair.rules ?? [])];
  return pairing;
}

async function pairByNames(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment): Promise<Pairing<Pair>> {
  const isOn = (rule: AutoRule): boolean => !alignment.without?.includes(rule);
  const [inA, inB] = sidesOf(a, b, alignment);
  const { names, idleRules } = await ruledNames(a, inA, alignment);
  const renamed = inA.map(({ item }, at) => ({ item, name: names[at] }));
  const matcher = new Matcher(renamed, inB);

  matcher.matchEqualNames();
  if (isOn('gguf-names')) {
    const ofA = { checkpoint: a, unpaired: matcher.a };
    const ofB = { checkpoint: b, unpaired: matcher.b };
    matcher.add([...pairsWithGguf(ofA, ofB, isOn), ...pairsWithGguf(ofB, ofA, isOn).map(swapped)]);
  }
  if (isOn('wrappers')) matcher.matchAfter('wrappers');
  if (isOn('spellings')) matcher.matchAfter('spellings');

  const pairing = matcher.pairing(idleRules);
  for (const pair of pairing.pairs) {
    const layout = expectedLayout(pair, a.metadata, b.metadata);
    if (layout && isOn(layout.rule)) Object.assign(pair, { layout, rules: [...(pair.rules ?? []), layout.rule] });
  }
  pairing.pairs.sort((x, y) => x.b.id - y.b.id);
  return pairing;
}

/** The tensors that take part, under the names that they have there. */
export function sidesOf(a: OpenCheckpoint, b: OpenCheckpoint, { roots }: Alignment): Unpaired<Entry>[][] {
  return inRoots([a.weights, b.weights], ({ tensor }) => tensor.name, roots);
}

/** A's names after the user's rules. */
export function ruledNames(
  a: OpenCheckpoint,
  side: Unpaired<Entry>[],
  { rules = [] }: Alignment,
): ReturnType<typeof applyRenameRules> {
  const names = side.map(({ name }) => name);
  return applyRenameRules(names, rules, replacerOf(a.origin));
}
