import type { Difference } from '../../analysis/comparison/difference';
import type { Shape } from '../../core/model/box';
import { typeName } from '../../core/model/tensor';
import { hasOtherShape, hasOtherType, type Comparison } from '../compare/comparison';
import { verdictOf } from '../compare/verdict';
import type { Entry } from '../open/entry';

export interface ComparisonReport {
  verdict: string;
  onlyInA: string[];
  onlyInB: string[];
  renamed: { from: string; to: string }[];
  otherShape: { name: string; a: Shape; b: Shape }[];
  otherDtype: { name: string; a: string; b: string }[];
  tensors: ({ name: string } & Difference)[];
  notCompared: { name: string; reason: string }[];
}

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function comparisonReport(comparison: Comparison): ComparisonReport {
  const { pairs, onlyInA, onlyInB } = comparison;
  return {
    verdict: verdictOf(comparison).verdict,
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
  };
}
