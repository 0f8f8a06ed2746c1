import { areComparable, type Difference } from '../../analysis/comparison/difference';
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape } from '../../core/model/box';
import { toProblem } from '../../core/model/problem';
import { typeName, type Tensor } from '../../core/model/tensor';
import { isWhole, type Entry } from '../open/entry';
import { AUTO_RULES, type AutoRule } from './alignment';
import { compareEntries } from './compare-entries';

/** Another order of a tensor's values. `words` ends the sentence "It matches A's tensor …". */
export interface ValueOrder {
  words: string;
  view: (tensor: Tensor) => Tensor;
}

export const OTHER_SHAPE = 'other shape';

export interface Pair {
  a: Entry;
  b: Entry;
  /** It was found by its values, and not by the alignment. */
  renamed: boolean;
  /** The tensor of A that has B's values, where that means a changed order of layers. */
  movedFrom?: Entry;
  /** The automatic rules that lined it up. */
  rules?: AutoRule[];
  /** What is done to A's values before they are compared. */
  layout?: ValueOrder;
  /** The words of another layout, in which alone the two match. */
  wouldMatch?: string;
  difference?: Difference;
  /** Why the values were not compared. */
  obstacle?: string;
}

/** A's side, as it is held against B's. */
export function alignedA({ a, layout }: Pair): Pick<Entry, 'tensor' | 'summary'> {
  return layout ? { tensor: layout.view(a.tensor), summary: a.summary } : a;
}

function obstacleTo(pair: Pair): string | undefined {
  const { a, b } = pair;
  if (hasOtherShape(pair)) return OTHER_SHAPE;
  if (![a, b].every((entry) => entry.scanned && isWhole(entry))) return 'values unreadable';
  return areComparable(a.tensor.dtype, b.tensor.dtype) ? undefined : 'other kind of value';
}

export async function measurePair(pair: Pair, job: Job): Promise<void> {
  pair.obstacle = obstacleTo(pair);
  if (pair.obstacle) return;
  try {
    pair.difference = await compareEntries(alignedA(pair), pair.b, job);
  } catch (thrown) {
    const problem = toProblem(thrown, `Tensor "${pair.b.tensor.name}"`);
    // The pair waits for the server to be back.
    if (problem.code === 'unreachable') throw thrown;
    pair.obstacle = problem.message;
  }
}

export function hasOtherShape({ a, b, layout }: Pair): boolean {
  return !layout && !sameShape(a.tensor.shape, b.tensor.shape);
}

export function hasOtherType({ a, b }: Pair): boolean {
  return typeName(a.tensor) !== typeName(b.tensor);
}

/** The automatic rules that did anything, each with the number of its pairs. */
export function appliedRules(pairs: Pair[]): { rule: AutoRule; pairs: number }[] {
  const byRule = groupBy(
    pairs.flatMap(({ rules = [] }) => rules),
    (rule) => rule,
  );
  return (Object.keys(AUTO_RULES) as AutoRule[]).flatMap((rule) =>
    byRule.has(rule) ? { rule, pairs: byRule.get(rule)?.length ?? 0 } : [],
  );
}
