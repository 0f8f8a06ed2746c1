import type { Difference } from '../../analysis/comparison/difference';
import type { Problem } from '../../core/model/problem';
import { counted, grouped, listed } from '../../core/text/humanize';
import { checkpointPart } from '../check/part';
import { assess } from '../check/verdict';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { MetadataComparison, RecordDifference } from '../report/schema';
import { valueFindings } from '../scan/findings';
import { AUTO_RULES } from './alignment';
import type { Comparison } from './comparison';
import { appliedRules, type Pair } from './pair';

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

/** What a verdict is worded from, whether values or only hashes were compared. */
export interface ComparisonFacts extends Pick<Comparison, 'alignment' | 'idleRules' | 'filteredOut' | 'metadata'> {
  pairs: Omit<Pair, 'a' | 'b'>[];
  onlyInA: unknown[];
  onlyInB: unknown[];
  /** How far the whole model moved, in a sentence. */
  distance?: string;
  records?: PartialVerdict;
  /** Sentences about the faults of either side. */
  faults: string[];
  /** Not all of the files could be read. */
  damaged: boolean;
  unopened?: Problem;
}

/** Of the tensors, the records or the metadata. */
export interface PartialVerdict {
  same: boolean;
  text: string;
}

export function verdictOf(comparison: Comparison, tolerance?: number): ComparisonVerdict {
  const { a, b, alignment, pairs, onlyInA, onlyInB, idleRules, filteredOut, metadata, records } = comparison;
  if (!comparison.done) {
    const compared = pairs.filter(({ difference }) => difference).length;
    const verdict = `${grouped(compared)} of ${counted(pairs.length, 'pair')} compared so far.`;
    return { same: false, sound: false, verdict };
  }
  const sides = [a, b].map((side) => assess([checkpointPart(side)]));
  const nonFinite = [...nonFiniteRemarks('B', b), ...nonFiniteRemarks('A', a)];
  const unopened = comparison.unopened.at(0);
  const facts: ComparisonFacts = {
    alignment,
    pairs,
    onlyInA,
    onlyInB,
    idleRules,
    filteredOut,
    metadata,
    distance: comparison.summary?.text,
    records: records && recordVerdict(records),
    faults: nonFinite.length > 0 ? nonFinite : faultRemarks(sides.map(({ faults }) => faults > 0)),
    // A missing shard may have held tensors that neither listing shows.
    damaged: sides.some(({ errors }) => errors > 0) || unopened !== undefined || metadata?.damaged === true,
    unopened,
  };
  return verdictFrom(facts, tolerance);
}

export function verdictFrom(facts: ComparisonFacts, tolerance?: number): ComparisonVerdict {
  const { alignment, pairs, metadata, filteredOut, faults, damaged, unopened } = facts;
  const ofTensors = tensorVerdict(facts, tolerance);
  const ofValues = [ofTensors, facts.records].filter((part) => part !== undefined);
  const parts = [...ofValues, ...metadataVerdict(metadata, ofValues.length === 0)];
  const takesNothing = !ofTensors && filteredOut > 0;
  const reordered = pairs.filter(({ movedFrom }) => movedFrom).length;
  const renamed = pairs.filter((pair) => pair.renamed && !pair.movedFrom).length;
  const misplaced = pairs.filter(({ wouldMatch }) => wouldMatch).length;
  const same =
    parts.length > 0 && parts.every((part) => part.same) && !damaged && !takesNothing && renamed + reordered === 0;

  const applied = appliedRules(pairs);
  const sentences = [
    pairs.some(({ difference }) => difference?.likeness === 'different') && facts.distance,
    parts.length === 0 && !takesNothing && 'There are no tensors to compare.',
    ...parts.map(({ text }) => text),
    reordered > 0 && `${grouped(reordered)} in another order.`,
    misplaced > 0 && `${grouped(misplaced)} would match with the values in another order.`,
    renamed > 0 && `${grouped(renamed)} renamed.`,
    ...faults,
    damaged && 'Not all of the files could be read.',
    unopened && `${unopened.message} Name the checkpoints to compare, if these two are the ones.`,
    ...(metadata?.notCompared ?? []),
    filteredOut > 0 &&
      `The filter ${takesNothing ? 'takes none of the' : 'leaves out'} ${counted(filteredOut, 'tensor')}.`,
    alignment.tensorsOnly && 'Only tensors were compared.',
    applied.length > 0 && `To line them up, ${listed(applied.map(({ rule }) => AUTO_RULES[rule]))}.`,
    alignment.by === 'position' && 'Paired by position, in the order in which the files list them.',
    ...facts.idleRules.map((pattern) => `The rule "${pattern}" matches none of A's names.`),
  ];
  return { same, sound: same && faults.length === 0, verdict: sentences.filter(Boolean).join(' ') };
}

/** `isFaulty` is for A and for B. */
export function faultRemarks(isFaulty: boolean[]): string[] {
  const sides = ['A', 'B'].filter((_, at) => isFaulty[at]);
  return sides.length > 0 ? [`Health finds a fault in ${listed(sides)}.`] : [];
}

/** `isAll` says that there is nothing else to compare. Otherwise the file's own metadata is mentioned only if it differs. */
function metadataVerdict(metadata: MetadataComparison | undefined, isAll: boolean): PartialVerdict[] {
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

function tensorVerdict({ pairs, onlyInA, onlyInB }: ComparisonFacts, tolerance?: number): PartialVerdict | undefined {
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

function recordVerdict({ a, b, different, first }: RecordDifference): PartialVerdict {
  const shared = counted(Math.min(a, b), 'record');
  const lengths = a === b ? '' : `A has ${counted(a, 'record')}, and B has ${grouped(b)}. `;
  const payloads =
    first === undefined
      ? `${a === b ? 'All' : 'The first'} ${shared} bit-identical.`
      : `${grouped(different)} of ${shared} different, from record ${grouped(first)} on.`;
  return { same: a === b && different === 0, text: lengths + payloads };
}

/** The stats leave such values out, so they are told here. */
function nonFiniteRemarks(side: string, { weights }: OpenCheckpoint): string[] {
  return Object.entries({ nan: 'NaN', inf: 'Inf' }).flatMap(([kind, word]) => {
    const count = weights.filter((entry) => valueFindings(entry).some((finding) => finding.kind === kind)).length;
    return count > 0 ? `${side} has ${word} in ${counted(count, 'tensor')}.` : [];
  });
}
