import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { filterEntries, NO_FILTER } from '../table/filter';
import type { Alignment } from './alignment';
import { pairUp, type Pairing } from './pairing';

export interface FilteredPairing extends Pairing {
  /** How many pairs and lone tensors the filter leaves out. */
  filteredOut: number;
}

/** A pair passes the filter if either of its tensors does. */
export async function pairAndFilter(
  a: OpenCheckpoint,
  b: OpenCheckpoint,
  alignment: Alignment,
): Promise<FilteredPairing> {
  const all = await pairUp(a, b, alignment);
  if (!alignment.filter) return { ...all, filteredOut: 0 };
  const filter = { ...NO_FILTER, text: alignment.filter };
  const passing = new Set<Entry>(await filterEntries([...a.weights, ...b.weights], filter, a.origin.platform));
  const taken = {
    ...all,
    pairs: all.pairs.filter((pair) => passing.has(pair.a) || passing.has(pair.b)),
    onlyInA: all.onlyInA.filter((entry) => passing.has(entry)),
    onlyInB: all.onlyInB.filter((entry) => passing.has(entry)),
  };
  const size = ({ pairs, onlyInA, onlyInB }: Pairing): number => pairs.length + onlyInA.length + onlyInB.length;
  return { ...taken, filteredOut: size(all) - size(taken) };
}
