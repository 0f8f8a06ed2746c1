// What the page shows of a comparison.
import type { Difference } from '../../analysis/comparison/difference';
import { verdictOf } from '../../api/compare/verdict';
import { foldLayers, type Folded } from '../../models/fold-names';
import { shapeText, type Shape } from '../../core/model/box';
import { typeName } from '../../core/model/tensor';
import { compareNames } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';
import type { Entry } from '../../api/open/entry';
import { hasOtherShape, hasOtherType, type Comparison, type Pair } from '../../api/compare/comparison';
import type { Alignment } from '../../api/compare/pairing';

const SHOWN_LINES = 200;

export interface ComparisonOverview {
  name: string;
  format: string;
  alignment: Alignment;
  serial: number;
  done: boolean;
  /** Nothing differs, in structure or in value. */
  same: boolean;
  verdict: string;
  /** B's. */
  problems: Problem[];
  structure: { title: string; count: number; lines: Folded[]; moreLines: number }[];
}

export interface PairRow extends Partial<Difference> {
  /** The pair's position, by which more can be asked about it. */
  pair: number;
  /** B's name, and A's where that is another. */
  name: string;
  was?: string;
  dtypes: [string, string];
  shape: Shape;
  obstacle?: string;
}

export interface PairSort {
  column: 'name' | 'maxAbsDiff' | 'relativeL2' | 'cosine';
  descending: boolean;
}

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function comparisonOverview(comparison: Comparison): ComparisonOverview {
  const { b, pairs, onlyInA, onlyInB, alignment, done, serial } = comparison;
  const alone = (entry: Entry): Folded => ({
    name: nameOf(entry),
    detail: `${typeName(entry.tensor)} ${shapeText(entry.tensor.shape)}`,
    count: 1,
  });
  const changed = (describe: (entry: Entry) => string) => (pair: Pair) => ({
    name: nameOf(pair.b),
    detail: `${describe(pair.a)} → ${describe(pair.b)}`,
  });
  const sections = Object.entries({
    'Only in A': onlyInA.map(alone),
    'Only in B': onlyInB.map(alone),
    Renamed: pairs
      .filter(({ renamed }) => renamed)
      .map((pair) => ({
        name: nameOf(pair.a),
        other: nameOf(pair.b),
        detail: pair.difference?.likeness === 'different' ? 'close values' : 'same values',
      })),
    'Other shape': pairs.filter(hasOtherShape).map(changed(({ tensor }) => shapeText(tensor.shape))),
    'Other dtype': pairs.filter(hasOtherType).map(changed(({ tensor }) => typeName(tensor))),
  });
  const structure = sections
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => {
      const lines = foldLayers(items).sort((x, y) => compareNames(x.name, y.name));
      return {
        title,
        count: items.length,
        lines: lines.slice(0, SHOWN_LINES),
        moreLines: Math.max(0, lines.length - SHOWN_LINES),
      };
    });
  return {
    name: b.found.name,
    format: b.found.format.name,
    alignment,
    done,
    serial,
    ...verdictOf(comparison),
    problems: b.problems.slice(0, SHOWN_LINES),
    structure,
  };
}

/** A new NaN, or a change from all zeros, has no figure but is the greatest change of all. */
function sortKey({ difference }: Pair, column: Exclude<PairSort['column'], 'name'>): number | undefined {
  if (!difference) return undefined;
  const [none, greatest] = column === 'cosine' ? [1, -Infinity] : [0, Infinity];
  return difference.nonFiniteChanges > 0
    ? greatest
    : (difference[column] ?? (difference.likeness === 'different' ? greatest : none));
}

export function sortedPairs({ pairs }: Comparison, { column, descending }: PairSort): number[] {
  const direction = descending ? -1 : 1;
  const byName = (x: number, y: number): number => compareNames(nameOf(pairs[x].b), nameOf(pairs[y].b));
  const order = pairs.map((_, index) => index);
  if (column === 'name') return order.sort((x, y) => direction * byName(x, y));
  const keys = pairs.map((pair) => sortKey(pair, column));
  return order.sort((x, y) => {
    const [first, second] = [keys[x], keys[y]];
    if (first === undefined || second === undefined)
      return Number(first === undefined) - Number(second === undefined) || x - y;
    return first === second ? x - y : first < second ? -direction : direction;
  });
}

export function pairRow({ pairs }: Comparison, pair: number): PairRow {
  const { a, b, difference, obstacle } = pairs[pair];
  const was = nameOf(a) === nameOf(b) ? undefined : nameOf(a);
  return {
    pair,
    name: nameOf(b),
    was,
    dtypes: [typeName(a.tensor), typeName(b.tensor)],
    shape: b.tensor.shape,
    obstacle,
    ...difference,
  };
}
