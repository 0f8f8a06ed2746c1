import type { Difference } from '../../analysis/comparison/difference';
import { counted, grouped, listed } from '../../core/text/humanize';
import { checkpointPart } from '../check/part';
import { assess } from '../check/verdict';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { RecordDifference } from '../report/schema';
import { valueFindings } from '../scan/findings';
import { AUTO_RULES } from './alignment';
import type { Comparison } from './comparison';
import { appliedRules } from './pair';

export interface ComparisonVerdict {
  /** Nothing differs, in structure or, beyond the tolerance, in value. */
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
  const { a, b, pairs, records, done, unopened } = comparison;
  if (!done) {
    const compared = pairs.filter(({ difference }) => difference).length;
    return {
      same: false,
      sound: false,
      verdict: `${grouped(compared)} of ${counted(pairs.length, 'pair')} compared so far.`,
    };
  }
  const ofTensors = tensorVerdict(comparison, tolerance);
  const parts = [ofTensors, records && recordVerdict(records)].filter((part) => part !== undefined);
  const reordered = pairs.filter(({ movedFrom }) => movedFrom).length;
  const renamed = pairs.filter((pair) => pair.renamed && !pair.movedFrom).length;
  const misplaced = pairs.filter(({ wouldMatch }) => wouldMatch).length;
  // A missing shard may have held tensors that neither listing shows.
  const sides = [a, b].map((side) => assess([checkpointPart(side)]));
  const damaged = sides.some(({ errors }) => errors > 0) || unopened.length > 0;
  const faults = [...nonFiniteRemarks('B', b), ...nonFiniteRemarks('A', a)];
  const hasFaults = sides.some((side) => side.faults > 0);
  const same = parts.length > 0 && parts.every((part) => part.same) && !damaged && renamed + reordered === 0;
  const applied = appliedRules(pairs);
  const sentences = [
    parts.length === 0 && 'There are no tensors to compare.',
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
    applied.length > 0 && `To line them up, ${listed(applied.map(({ rule }) => AUTO_RULES[rule]))}.`,
    comparison.alignment.by === 'position' && 'Paired by position, in the order in which the files list them.',
    ...comparison.idleRules.map((pattern) => `The rule "${pattern}" matches none of A's names.`),
  ];
  return { same, sound: same && !hasFaults && faults.length === 0, verdict: sentences.filter(Boolean).join(' ') };
}

interface Part {
  same: boolean;
  text: string;
}

function tensorVerdict({ pairs, onlyInA, onlyInB }: Comparison, tolerance: number | undefined): Part | undefined {
  const total = pairs.length + onlyInA.length + onlyInB.length;
  if (total === 0) return undefined;
  const differences = pairs.flatMap(({ difference }) => difference ?? []);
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
    'only in A': onlyInA.length,
    'only in B': onlyInB.length,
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
