import { areComparable, type Difference } from '../../analysis/comparison/difference';
import type { Job } from '../../core/io/job';
import { sameShape } from '../../core/model/box';
import { toProblem } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import { isWhole, type Entry } from '../open/entry';
import { compareEntries } from './compare-entries';

export interface Pair {
  a: Entry;
  b: Entry;
  /** It was found by its values, and not by the alignment. */
  renamed: boolean;
  /** The tensor of A that has B's values, where that means a changed order of layers. */
  movedFrom?: Entry;
  difference?: Difference;
  /** Why the values were not compared. */
  obstacle?: string;
}

function obstacleTo(a: Entry, b: Entry): string | undefined {
  if (!sameShape(a.tensor.shape, b.tensor.shape)) return 'other shape';
  if (![a, b].every((entry) => entry.scanned && isWhole(entry))) return 'values unreadable';
  return areComparable(a.tensor.dtype, b.tensor.dtype) ? undefined : 'other kind of value';
}

export async function measurePair(pair: Pair, job: Job): Promise<void> {
  pair.obstacle = obstacleTo(pair.a, pair.b);
  if (pair.obstacle) return;
  try {
    pair.difference = await compareEntries(pair.a, pair.b, job);
  } catch (thrown) {
    const problem = toProblem(thrown, `Tensor "${pair.b.tensor.name}"`);
    // The pair waits for the server to be back.
    if (problem.code === 'unreachable') throw thrown;
    pair.obstacle = problem.message;
  }
}

export function hasOtherShape({ a, b }: Pair): boolean {
  return !sameShape(a.tensor.shape, b.tensor.shape);
}

export function hasOtherType({ a, b }: Pair): boolean {
  return typeName(a.tensor) !== typeName(b.tensor);
}
