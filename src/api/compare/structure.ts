import { compareNames } from '../../core/text/natural-order';
import { shapeText } from '../../core/model/box';
import { typeName } from '../../core/model/tensor';
import { foldLayers, type Folded } from '../../models/fold-names';
import type { Entry } from '../open/entry';
import type { ComparisonReport } from '../report/schema';
import type { Comparison } from './comparison';
import { hasOtherShape, hasOtherType, type Pair } from './pair';

/** One kind of difference in structure, with repeated layers folded. */
export interface StructureSection {
  title: string;
  count: number;
  lines: Folded[];
}

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function structureOf({ pairs, onlyInA, onlyInB, summary }: Comparison): StructureSection[] {
  const alone = (entry: Entry): Folded => ({
    name: nameOf(entry),
    detail: `${typeName(entry.tensor)} ${shapeText(entry.tensor.shape)}`,
    count: 1,
  });
  const changed = (describe: (entry: Entry) => string) => (pair: Pair) => ({
    name: nameOf(pair.b),
    detail: `${describe(pair.a)} → ${describe(pair.b)}`,
  });
  const recast = pairs.filter(hasOtherType);
  const casts = new Set(recast.map(changed(({ tensor }) => typeName(tensor))).map(({ detail }) => detail));
  const from = recast.at(0)?.a.tensor;
  const isUniformCast =
    from &&
    recast.length > 1 &&
    casts.size === 1 &&
    pairs.every((pair) => hasOtherType(pair) || typeName(pair.a.tensor) !== typeName(from));
  const cast = { name: `every ${from && typeName(from)} tensor`, detail: [...casts].join(), count: recast.length };
  const sections = Object.entries({
    'Only in A': onlyInA.map(alone),
    'Only in B': onlyInB.map(alone),
    'Other order': pairs.flatMap(({ b, movedFrom }) =>
      movedFrom ? { name: nameOf(movedFrom), other: nameOf(b), detail: 'moved to another place' } : [],
    ),
    'Other layout': pairs.flatMap(({ b, wouldMatch }) =>
      wouldMatch ? { name: nameOf(b), detail: `matches A's only ${wouldMatch}` } : [],
    ),
    Renamed: pairs
      .filter(({ renamed, movedFrom }) => renamed && !movedFrom)
      .map((pair) => ({
        name: nameOf(pair.a),
        other: nameOf(pair.b),
        detail: pair.difference?.likeness === 'different' ? 'close values' : 'same values',
      })),
    'Other shape': pairs.filter(hasOtherShape).map(changed(({ tensor }) => shapeText(tensor.shape))),
    'Other dtype': isUniformCast ? [] : pairs.filter(hasOtherType).map(changed(({ tensor }) => typeName(tensor))),
  });
  const folded = sections
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => ({
      title,
      count: items.length,
      lines: foldLayers(items).sort((x, y) => compareNames(x.name, y.name)),
    }));
  // Where the cast is all that happened, the summary says so.
  return isUniformCast && !summary?.cast
    ? [...folded, { title: 'Other dtype', count: cast.count, lines: [cast] }]
    : folded;
}

/** The same, from what a report holds. */
export function structureInReport(report: ComparisonReport): StructureSection[] {
  const { onlyInA, onlyInB, renamed, reordered, otherLayout, otherShape, otherDtype, summary, rules } = report;
  const moved = ({ from, to }: { from: string; to: string }): Omit<Folded, 'count'> => ({
    name: from,
    other: to,
    detail: '',
  });
  const sections = {
    'Only in A': onlyInA.map((name) => ({ name, detail: '' })),
    'Only in B': onlyInB.map((name) => ({ name, detail: '' })),
    'Other order': reordered.map(moved),
    'Other layout': otherLayout.map(({ name, layout }) => ({ name, detail: `matches A's only ${layout}` })),
    // Where a rule paired the names, the verdict says so.
    'Other name': rules.length > 0 ? [] : renamed.map(moved),
    'Other shape': otherShape.map(({ name, a, b }) => ({ name, detail: `${shapeText(a)} → ${shapeText(b)}` })),
    'Other dtype': summary?.cast ? [] : otherDtype.map(({ name, a, b }) => ({ name, detail: `${a} → ${b}` })),
  };
  return Object.entries(sections).flatMap(([title, items]) =>
    items.length > 0 ? { title, count: items.length, lines: foldLayers(items) } : [],
  );
}
