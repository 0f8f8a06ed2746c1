import { areComparable, type Difference } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import { sameShape, volume } from '../../core/model/box';
import { ProblemError, type Problem } from '../../core/model/problem';
import { storedBytes, typeName, type Tensor } from '../../core/model/tensor';
import { applyOperation, chained, type Operation, type Recipe } from '../../models/recipes/recipe';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { batchesOf, Scheduler } from '../scheduler/scheduler';
import { AUTO_RULES, type AutoRule } from './alignment';
import { compareBatch, pairMagnitude } from './compare-entries';
import type { Match } from './matching';

/** Another order of a tensor's values. `words` ends the sentence "It matches A's tensor …". */
export interface ValueOrder {
  words: string;
  /** Absent for the stored order. */
  operation?: Operation;
}

export function reordered(tensor: Tensor, { operation }: Pick<ValueOrder, 'operation'>): Tensor {
  return operation ? { ...applyOperation(operation, [tensor]), openSpill: tensor.openSpill } : tensor;
}

export const OTHER_SHAPE = 'other shape';

export interface Pair extends Match<Entry> {
  /** It was found by its values, and not by the alignment. */
  renamed?: boolean;
  /** The tensor of A that has B's values, where that means a changed order of layers. */
  movedFrom?: Entry;
  /** What is done to either side first, where the other stores it in another form, or stores only a part of it. */
  forms?: { a?: Operation; b?: Operation };
  /** The order into which A's values are put before they are compared. */
  layout?: ValueOrder;
  /** The words of another layout, in which alone the two match. */
  wouldMatch?: string;
  difference?: Difference;
  /** Why the values were not compared. */
  obstacle?: string;
}

function operationsOn({ forms, layout }: Pair, side: 'a' | 'b'): Operation[] {
  return [forms?.[side], side === 'a' ? layout?.operation : undefined].filter((one) => one !== undefined);
}

/** One side's values, as they are held against the other's. */
export function aligned(pair: Pair, side: 'a' | 'b'): Tensor {
  return operationsOn(pair, side).reduce((tensor, operation) => reordered(tensor, { operation }), pair[side].tensor);
}

/** Its name on one side. One of a stack of experts has its number. */
export function nameIn(pair: Pair, side: 'a' | 'b'): string {
  const [{ name }, form] = [pair[side].tensor, pair.forms?.[side]];
  if (form?.kind === 'slice') return `${name}[:, ${form.box.start[1]}:${form.box.start[1] + form.box.size[1]}]`;
  return form?.kind === 'index' ? `${name}[${form.index}]` : name;
}

/** What measuring it reads. */
export function bytesOfPair(pair: Pair): number {
  const share = (side: 'a' | 'b'): number =>
    pair.forms?.[side] ? volume(aligned(pair, side).shape) / (volume(pair[side].tensor.shape) || 1) : 1;
  return storedBytes(pair.a.tensor) * share('a') + storedBytes(pair.b.tensor) * share('b');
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
  const [result] = await compareBatch([aligned(pair, 'a'), aligned(pair, 'b')], [pairMagnitude(pair.a, pair.b)], job);
  storeResult(pair, result);
}

/** Measures pairs from these checkpoints, on every core. */
export async function measurePairs(pairs: Pair[], checkpoints: OpenCheckpoint[], job: Job): Promise<void> {
  for (const pair of pairs) pair.obstacle = obstacleTo(pair);
  const scheduler = new Scheduler(checkpoints, job);
  const recipesOf = (pair: Pair): Recipe[] =>
    (['a', 'b'] as const).map((side) => chained(scheduler.sources.recipeOf(pair[side]), operationsOn(pair, side)));
  const comparable = pairs.filter(({ obstacle }) => !obstacle);
  const batches = batchesOf(comparable, bytesOfPair);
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

export function hasOtherShape(pair: Pair): boolean {
  return !pair.layout && !sameShape(aligned(pair, 'a').shape, aligned(pair, 'b').shape);
}

export function hasOtherType({ a, b }: Pair): boolean {
  return typeName(a.tensor) !== typeName(b.tensor);
}

/** The automatic rules that did anything, each with the number of its pairs. */
export function appliedRules(pairs: Pick<Pair, 'rules'>[]): { rule: AutoRule; pairs: number }[] {
  return (Object.keys(AUTO_RULES) as AutoRule[])
    .map((rule) => ({ rule, pairs: pairs.filter(({ rules }) => rules?.includes(rule)).length }))
    .filter((applied) => applied.pairs > 0);
}
