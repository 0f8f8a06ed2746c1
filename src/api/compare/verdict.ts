import type { Difference } from '../../analysis/comparison/difference';
import { counted, grouped, listed } from '../../core/text/humanize';
import { checkpointPart } from '../check/part';
import { assess } from '../check/verdict';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { MetadataComparison, RecordDifference } from '../report/schema';
import { valueFindings } from '../scan/findings';
import { AUTO_RULES, type Alignment } from './alignment';
import type { Comparison } from './comparison';
import { appliedRules } from './pair';

export interface ComparisonVerdict {
  /** Nothing differs: not the structure, not the metadata, and no value beyond the tolerance. The command then ends with 0. */
  same: boolean;
  /** They are the same, and neither has a value that is a fault. */
  sound: boolean;
  verdict: string;
}

/** Without a tolerance, values must be equal. With one, NaNs and infinities must still lie in the same places. */
export function isWithin(
  { likeness, relativeL2, nonFiniteChanges }: Difference,
  tolerance: number | undefined,
): boolean {
  if (likeness !== 'different') return true;
  return tolerance !== undefined && nonFiniteChanges === 0 && relativeL2 !== null && relativeL2 <= tolerance;
}

export function verdictOf(comparison: Comparison, tolerance?: number): ComparisonVerdict {
  const { a, b, pairs, records, done, unopened, summary, metadata, filteredOut } = comparison;
  if (!done) {
    const compared = pairs.filter(({ difference }) => difference).length;
    return {
      same: false,
      sound: false,
      verdict: `${grouped(compared)} of ${counted(pairs.length, 'pair')} compared so far.`,
    };
  }
  const { onlyInA, onlyInB } = comparison;
  const differences = pairs.map(({ difference }) => difference);
  const ofTensors = tensorVerdict(differences, onlyInA.length, onlyInB.length, tolerance);
  const ofValues = [ofTensors, records && recordVerdict(records)].filter((part) => part !== undefined);
  const parts = [...ofValues, ...metadataVerdict(metadata, ofValues.length === 0)];
  const takesNothing = !ofTensors && filteredOut > 0;
  const reordered = pairs.filter(({ movedFrom }) => movedFrom).length;
  const renamed = pairs.filter((pair) => pair.renamed && !pair.movedFrom).length;
  const misplaced = pairs.filter(({ wouldMatch }) => wouldMatch).length;
  // A missing shard may have held tensors that neither listing shows.
  const sides = [a, b].map((side) => assess([checkpointPart(side)]));
  const damaged = sides.some(({ errors }) => errors > 0) || unopened.length > 0 || metadata?.damaged === true;
  const faults = [...nonFiniteRemarks('B', b), ...nonFiniteRemarks('A', a)];
  const hasFaults = sides.some((side) => side.faults > 0);
  const same =
    parts.length > 0 && parts.every((part) => part.same) && !damaged && !takesNothing && renamed + reordered === 0;
  const applied = appliedRules(pairs);
  const sentences = [
    differences.some((one) => one?.likeness === 'different') && summary?.text,
    parts.length === 0 && !takesNothing && 'There are no tensors to compare.',
    ...parts.map(({ text }) => text),
    reordered > 0 && `${grouped(reordered)} in another order.`,
    misplaced > 0 && `${grouped(misplaced)} would match with the values in another order.`,
    renamed > 0 && `${grouped(renamed)} renamed.`,
    ...faults,
    hasFaults &&
      faults.length === 0 &&
      `Health finds a fault in ${listed(['A', 'B'].filter((_, at) => sides[at].faults > 0))}.`,
    damaged && 'Not all of the files could be read.',
    unopened.length > 0 && `${unopened[0].message} Name the checkpoints to compare, if these two are the ones.`,
    ...(metadata?.notCompared ?? []),
    filterRemark(filteredOut, takesNothing),
    comparison.alignment.tensorsOnly && 'Only tensors were compared.',
    applied.length > 0 && `To line them up, ${listed(applied.map(({ rule }) => AUTO_RULES[rule]))}.`,
    ...alignmentRemarks(comparison.alignment, comparison.idleRules),
  ];
  return { same, sound: same && !hasFaults && faults.length === 0, verdict: sentences.filter(Boolean).join(' ') };
}

interface Part {
  same: boolean;
  text: string;
}

export function alignmentRemarks({ by }: Alignment, idleRules: string[]): string[] {
  return [
    ...(by === 'position' ? ['Paired by position, in the order in which the files list them.'] : []),
    ...idleRules.map((pattern) => `The rule "${pattern}" matches none of A's names.`),
  ];
}

export function filterRemark(filteredOut: number, takesNothing: boolean): string | false {
  if (takesNothing) return `The filter takes none of the ${counted(filteredOut, 'tensor')}.`;
  return filteredOut > 0 && `The filter leaves out ${counted(filteredOut, 'tensor')}.`;
}

/** `isAll` says that there is nothing else to compare. Otherwise the file's own metadata is worth a word only if it differs. */
export function metadataVerdict(metadata: MetadataComparison | undefined, isAll: boolean): Part[] {
  const { sources = [], changes = [] } = metadata ?? {};
  const changed = sources.filter(({ differences }) => differences > 0);
  if (changed.length > 0) {
    const named = changed.map(({ name, differences }) => {
      const keys = changes.flatMap(({ source, key }) =>
        source === name && key !== 'default' && key !== name ? key : [],
      );
      const brief = differences > 2 ? counted(differences, 'key') : listed(keys);
      return brief ? `${name} (${brief})` : name;
    });
    return [{ same: false, text: `The ${listed(named, 6)} ${changed.length > 1 ? 'differ' : 'differs'}.` }];
  }
  const names = sources.map(({ name }) => name).filter((name) => isAll || name !== 'metadata');
  return names.length > 0
    ? [{ same: true, text: `The ${listed(names, 6)} ${names.length > 1 ? 'are' : 'is'} the same.` }]
    : [];
}

/** `pairs` has each pair's difference, if it could be compared. */
export function tensorVerdict(
  pairs: (Difference | undefined)[],
  onlyInA: number,
  onlyInB: number,
  tolerance?: number,
): Part | undefined {
  const total = pairs.length + onlyInA + onlyInB;
  if (total === 0) return undefined;
  const differences = pairs.filter((difference) => difference !== undefined);
  const count = (likeness: Difference['likeness']): number =>
    differences.filter((difference) => difference.likeness === likeness).length;
  const [identical, equal] = [count('identical'), count('equal')];
  const passing = differences.filter((difference) => isWithin(difference, tolerance)).length;
  const same = passing === total;
  if (identical + equal === total && total > 1) {
    const how = equal > 0 ? 'equal in value, but not all bit for bit' : 'bit-identical';
    return { same, text: `All ${grouped(total)} tensors ${how}.` };
  }
  const counts = Object.entries({
    different: differences.length - passing,
    'within the tolerance': passing - identical - equal,
    'equal in value': equal,
    'bit-identical': identical,
    'not comparable': pairs.length - differences.length,
    'only in A': onlyInA,
    'only in B': onlyInB,
  }).flatMap(([what, number]) => (number > 0 ? `${grouped(number)} ${what}` : []));
  return { same, text: `${counted(total, 'tensor')}: ${counts.join(', ')}.` };
}

function recordVerdict({ a, b, different, first }: RecordDifference): Part {
  const shared = counted(Math.min(a, b), 'record');
  const lengths = a === b ? '' : `A has ${counted(a, 'record')}, and B has ${grouped(b)}. `;
  const payloads =
    first === undefined
      ? `${a === b ? 'All' : 'The first'} ${shared} bit-identical.`
      : `${grouped(different)} of ${shared} different, from record ${grouped(first)} on.`;
  return { same: a === b && different === 0, text: lengths + payloads };
}

/** The figures leave such values out, so they are told here. */
function nonFiniteRemarks(side: string, { weights }: OpenCheckpoint): string[] {
  return Object.entries({ nan: 'NaN', inf: 'Inf' }).flatMap(([kind, word]) => {
    const count = weights.filter((entry) => valueFindings(entry).some((finding) => finding.kind === kind)).length;
    return count > 0 ? `${side} has ${word} in ${counted(count, 'tensor')}.` : [];
  });
}
