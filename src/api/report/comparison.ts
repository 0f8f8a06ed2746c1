import { typeName } from '../../core/model/tensor';
import { withRoots } from '../compare/roots';
import type { Comparison } from '../compare/comparison';
import { aligned, appliedRules, hasOtherShape, hasOtherType, nameIn } from '../compare/pair';
import { verdictOf } from '../compare/verdict';
import type { Entry } from '../open/entry';
import { distinctTitles, titledOf } from '../open/titles';
import type { ComparisonReport } from './schema';

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function comparisonReport(comparison: Comparison, tolerance?: number): ComparisonReport {
  const { pairs, onlyInA, onlyInB, records } = comparison;
  const { a: first, b: second, alignment, summary, metadata } = comparison;
  const titles = distinctTitles([first, second].map(({ found, origin }) => titledOf(found, origin)));
  return {
    ...verdictOf(comparison, tolerance),
    titles: withRoots(first === second ? [first.found.name, first.found.name] : titles, alignment),
    summary,
    metadata,
    onlyInA: onlyInA.map(nameOf),
    onlyInB: onlyInB.map(nameOf),
    renamed: pairs
      .filter(({ a, b }) => nameOf(a) !== nameOf(b))
      .map((pair) => ({ from: nameIn(pair, 'a'), to: nameIn(pair, 'b') })),
    otherShape: pairs
      .filter(hasOtherShape)
      .map((pair) => ({ name: nameIn(pair, 'b'), a: aligned(pair, 'a').shape, b: aligned(pair, 'b').shape })),
    otherDtype: pairs
      .filter(hasOtherType)
      .map((pair) => ({ name: nameIn(pair, 'b'), a: typeName(pair.a.tensor), b: typeName(pair.b.tensor) })),
    tensors: pairs.flatMap((pair) => (pair.difference ? [{ name: nameIn(pair, 'b'), ...pair.difference }] : [])),
    notCompared: pairs.flatMap((pair) => (pair.obstacle ? [{ name: nameIn(pair, 'b'), reason: pair.obstacle }] : [])),
    reordered: pairs.flatMap(({ b, movedFrom }) => (movedFrom ? [{ from: nameOf(movedFrom), to: nameOf(b) }] : [])),
    rules: appliedRules(pairs),
    otherLayout: pairs.flatMap(({ b, wouldMatch }) => (wouldMatch ? [{ name: nameOf(b), layout: wouldMatch }] : [])),
    records,
  };
}
