// Finds tensors by their values, where their names do not pair them. Values are evidence only if they vary: any two
// models have zero biases, and norms near 1.
import { haveAlikeMoments, likenessKey } from '../../analysis/findings/findings';
import type { Stats } from '../../analysis/statistics/summary';
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { compareNames } from '../../core/text/natural-order';
import { namePattern } from '../../models/fold-names';
import type { Entry } from '../open/entry';
import { pairBytes } from './compare-entries';
import { measurePair, type Pair } from './pair';

/** Any two norms near 1 are close, so their deviations from it must agree too. */
const CLOSE = { relativeL2: 0.5, correlation: 0.8 };
/** Fewer values can be that close by chance. */
const MIN_CLOSE_VALUES = 16;
const MAX_TRIES = 16;

interface Unmatched {
  pairs: Pair[];
  onlyInA: Entry[];
  onlyInB: Entry[];
}

/** Moves the tensors that were renamed from the unmatched to the pairs, however the search ends. */
export async function findRenamed(found: Unmatched, job: Job): Promise<void> {
  const add = (pair: Pair): void => void found.pairs.push(pair);
  const settle = (): void => {
    const [inA, inB] = [new Set(found.pairs.map(({ a }) => a)), new Set(found.pairs.map(({ b }) => b))];
    found.onlyInA = found.onlyInA.filter((entry) => !inA.has(entry));
    found.onlyInB = found.onlyInB.filter((entry) => !inB.has(entry));
  };
  await forEachEqual(found.onlyInA, found.onlyInB, add, job).finally(settle);
  await forEachClose(found.onlyInA, found.onlyInB, add, job).finally(settle);
}

/** Marks the pairs whose values sit in another layer than they did. */
export async function findReordered(pairs: Pair[], job: Job): Promise<void> {
  const layersOf = ({ a, b }: Pair): string => JSON.stringify([namePattern(a.tensor.name), namePattern(b.tensor.name)]);
  for (const group of groupBy(
    pairs.filter(({ renamed }) => renamed),
    layersOf,
  ).values()) {
    const [byA, byB] = (['a', 'b'] as const).map((side) => group.toSorted((x, y) => byName(x[side], y[side])));
    for (const [index, pair] of byA.entries()) if (pair !== byB[index]) pair.movedFrom = pair.a;
  }
  const changed = pairs.filter(
    ({ renamed, forms, difference }) => !renamed && !forms && difference?.likeness === 'different',
  );
  const byB = new Map(changed.map((pair) => [pair.b, pair]));
  const mark = ({ a, b }: Pair): void => void Object.assign(byB.get(b) ?? {}, { movedFrom: a });
  await forEachEqual(
    changed.map(({ a }) => a),
    [...byB.keys()],
    mark,
    job,
    (a, b) => byB.get(b)?.a !== a,
  );
}

function byName(a: Entry, b: Entry): number {
  return compareNames(a.tensor.name, b.tensor.name);
}

function varies({ summary, tensor }: Entry): boolean {
  return tensor.dtype === 'string' || summary?.stats.min !== summary?.stats.max;
}

async function trial(a: Entry, b: Entry, job: Job): Promise<Pair> {
  const pair: Pair = { a, b, renamed: true };
  job.expect(pairBytes(a, b));
  await measurePair(pair, job);
  return pair;
}

/** The scan's stats single out the candidates, so only those are read again. */
async function forEachEqual(
  inA: Entry[],
  inB: Entry[],
  visit: (pair: Pair) => void,
  job: Job,
  isCandidate = (_a: Entry, _b: Entry): boolean => true,
): Promise<void> {
  const key = ({ tensor, summary }: Entry): string =>
    summary ? likenessKey(tensor, summary.stats) : tensor.shape.join('x');
  const candidates = groupBy(inA.filter(varies).sort(byName), key);
  for (const b of inB.filter(varies).sort(byName)) {
    const group = candidates.get(key(b)) ?? [];
    for (const [index, a] of group.slice(0, MAX_TRIES).entries()) {
      if (!isCandidate(a, b) || (a.summary && b.summary && !haveAlikeMoments(a.summary.stats, b.summary.stats)))
        continue;
      const pair = await trial(a, b, job);
      if ((pair.difference?.likeness ?? 'different') === 'different') continue;
      visit(pair);
      group.splice(index, 1);
      break;
    }
  }
}

/** Only where each side has one tensor of a shape left. */
async function forEachClose(inA: Entry[], inB: Entry[], visit: (pair: Pair) => void, job: Job): Promise<void> {
  const [shapesOfA, shapesOfB] = [inA, inB].map((entries) => groupBy(entries, ({ tensor }) => tensor.shape.join('x')));
  for (const [shape, [b, ...others]] of shapesOfB) {
    const group = shapesOfA.get(shape);
    if (group?.length !== 1 || others.length > 0) continue;
    const [before, after] = [group[0].summary?.stats, b.summary?.stats];
    if (!before || !after || before.count < MIN_CLOSE_VALUES) continue;
    const pair = await trial(group[0], b, job);
    const { relativeL2, cosine } = pair.difference ?? {};
    if (relativeL2 == null || cosine == null) continue;
    if (relativeL2 <= CLOSE.relativeL2 && correlation(before, after, cosine) >= CLOSE.correlation) visit(pair);
  }
}

/** Pearson's, from the cosine and the moments. */
function correlation(a: Stats, b: Stats, cosine: number): number {
  const [meanOfA, stdOfA, meanOfB, stdOfB] = [a.mean, a.std, b.mean, b.std].map(Number);
  const covariance = cosine * Math.hypot(meanOfA, stdOfA) * Math.hypot(meanOfB, stdOfB) - meanOfA * meanOfB;
  return stdOfA * stdOfB > 0 ? covariance / (stdOfA * stdOfB) : 0;
}
