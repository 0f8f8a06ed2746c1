import { areComparable, type Difference } from '../../analysis/comparison/difference';
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape } from '../../core/model/box';
import { ProblemError, type Problem } from '../../core/model/problem';
import { typeName, type Tensor } from '../../core/model/tensor';
import { applyOperation, type Operation, type Recipe } from '../../models/recipes/recipe';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { batchesOf, Scheduler } from '../scheduler/scheduler';
import { AUTO_RULES, type AutoRule } from './alignment';
import { compareBatch, pairBytes, pairMagnitude } from './compare-entries';

/** Another order of a tensor's values. `words` ends the sentence "It matches A's tensor …". */
export interface ValueOrder {
  words: string;
  /** Absent for the stored order. */
  operation?: Operation;
}

export function reordered(tensor: Tensor, { operation }: ValueOrder): Tensor {
  return operation ? { ...applyOperation(operation, [tensor]), openSpill: tensor.openSpill } : tensor;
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
  return layout ? { tensor: reordered(a.tensor, layout), summary: a.summary } : a;
}

function obstacleTo(pair: Pair): string | undefined {
  const { a, b } = pair;
  if (hasOtherShape(pair)) return OTHER_SHAPE;
  if (![a, b].every((entry) => entry.scanned && isWhole(entry))) return 'values unreadable';
  return areComparable(a.tensor.dtype, b.tensor.dtype) ? undefined : 'other kind of value';
}

/** Measures one pair in this thread. */
export async function measurePair(pair: Pair, job: Job): Promise<void> {
  pair.obstacle = obstacleTo(pair);
  if (pair.obstacle) return;
  const [result] = await compareBatch([alignedA(pair).tensor, pair.b.tensor], [pairMagnitude(pair.a, pair.b)], job);
  storeResult(pair, result);
}

/** Measures pairs from these checkpoints, on every core. */
export async function measurePairs(pairs: Pair[], checkpoints: OpenCheckpoint[], job: Job): Promise<void> {
  for (const pair of pairs) pair.obstacle = obstacleTo(pair);
  const scheduler = new Scheduler(checkpoints, job);
  const recipesOf = ({ a, b, layout }: Pair): Recipe[] => {
    const [left, right] = [a, b].map((entry) => scheduler.sources.recipeOf(entry));
    return [layout?.operation ? { ...layout.operation, inputs: [left] } : left, right];
  };
  const comparable = pairs.filter(({ obstacle }) => !obstacle);
  const batches = batchesOf(comparable, ({ a, b }) => pairBytes(a, b));
  await scheduler.forEach(batches, async (batch, thread) => {
    const magnitudes = batch.map(({ a, b }) => pairMagnitude(a, b));
    const results = await thread('compare', batch.flatMap(recipesOf), magnitudes);
    results.forEach((result, index) => storeResult(batch[index], result));
  });
}

function storeResult(pair: Pair, result: Difference | Problem): void {
  if (!('code' in result)) pair.difference = result;
  // The pair stays pending until the server is back.
  else if (result.code === 'unreachable') throw new ProblemError(result);
  else pair.obstacle = result.message;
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
