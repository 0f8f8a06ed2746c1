import { typeName } from '../../core/model/tensor';
import type { Comparison } from '../compare/comparison';
import { appliedRules, hasOtherShape, hasOtherType } from '../compare/pair';
import { verdictOf } from '../compare/verdict';
import type { Entry } from '../open/entry';
import type { ComparisonReport } from './schema';

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function comparisonReport(comparison: Comparison, tolerance?: number): ComparisonReport {
  const { pairs, onlyInA, onlyInB, records } = comparison;
  const { verdict, same } = verdictOf(comparison, tolerance);
  return {
    verdict,
    same,
    onlyInA: onlyInA.map(nameOf),
    onlyInB: onlyInB.map(nameOf),
    renamed: pairs
      .filter(({ a, b }) => nameOf(a) !== nameOf(b))
      .map(({ a, b }) => ({ from: nameOf(a), to: nameOf(b) })),
    otherShape: pairs
      .filter(hasOtherShape)
      .map(({ a, b }) => ({ name: nameOf(b), a: a.tensor.shape, b: b.tensor.shape })),
    otherDtype: pairs
      .filter(hasOtherType)
      .map(({ a, b }) => ({ name: nameOf(b), a: typeName(a.tensor), b: typeName(b.tensor) })),
    tensors: pairs.flatMap(({ b, difference }) => (difference ? [{ name: nameOf(b), ...difference }] : [])),
    notCompared: pairs.flatMap(({ b, obstacle }) => (obstacle ? [{ name: nameOf(b), reason: obstacle }] : [])),
    reordered: pairs.flatMap(({ b, movedFrom }) => (movedFrom ? [{ from: nameOf(movedFrom), to: nameOf(b) }] : [])),
    rules: appliedRules(pairs),
    otherLayout: pairs.flatMap(({ b, wouldMatch }) => (wouldMatch ? [{ name: nameOf(b), layout: wouldMatch }] : [])),
    records,
  };
}
