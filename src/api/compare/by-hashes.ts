// Compares where a side is a saved report. Hashes tell which tensors differ, but not by how much.
import { applyRenameRules } from '../../convert/rename';
import type { Replace } from '../../convert/request';
import { parseRoot } from '../../convert/root';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape, volume } from '../../core/model/box';
import { fail, isError } from '../../core/model/problem';
import { grouped, listed } from '../../core/text/humanize';
import type { Platform } from '../../platform/platform';
import { readWhole } from '../check/check';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { checkpointReport } from '../report/checkpoint';
import { withComparison } from '../report/report';
import { hasHashes, type SavedReport } from '../report/saved';
import type { CheckpointReport, ComparisonReport, Report, TensorReport } from '../report/schema';
import { throwIfInterrupted } from '../scan/store-results';
import { fieldsIn, filterTest } from '../table/conditions';
import type { Alignment } from './alignment';
import { filterPairing, Matcher, type Match, type Pairing } from './matching';
import { compareSides } from './metadata';
import { appliedRules, OTHER_SHAPE, type Pair } from './pair';
import { inRoots } from './roots';
import { groupChanges } from './summary';
import { faultRemarks, verdictFrom, type PartialVerdict } from './verdict';

export type HashedSide = OpenCheckpoint | SavedReport;

export interface HashOptions extends Omit<Alignment, 'roots'> {
  /** One for both sides, or A's and then B's. */
  typedRoots?: string[];
  /** Which of a report's checkpoints to take, for A and for B. By default, its first. */
  names?: (string | undefined)[];
  tolerance?: number;
}

const UNMEASURED = { maxAbsDiff: null, relativeL2: null, cosine: null, nonFinitePairs: 0, nonFiniteChanges: 0 };

type HashedPair = Match<TensorReport> & Pick<Pair, 'difference' | 'obstacle'>;

export async function compareByHashes(
  sides: HashedSide[],
  platform: Pick<Platform, 'applyPattern'>,
  options: HashOptions,
  job: Job,
): Promise<Report> {
  if (options.tolerance !== undefined)
    fail('bad-option', 'A saved report has only hashes, so a tolerance cannot be applied.');
  // A report that will not do is refused before any value is read.
  const saved = sides.map((side, at) => ('report' in side ? hashedIn(side, options.names?.[at]) : undefined));
  const checkpoints: CheckpointReport[] = [];
  for (const [at, side] of sides.entries()) {
    if ('report' in side) checkpoints.push(saved[at]!);
    else {
      await readWhole(side, job, true);
      throwIfInterrupted(side);
      checkpoints.push(await checkpointReport(side, 'hashes', job));
    }
  }
  const titles = checkpoints.map(({ name }, at) => ('report' in sides[at] ? `${name} in ${sides[at].name}` : name));
  const [a, b] = checkpoints;
  const replace: Replace = (names, pattern, replacement) =>
    platform.applyPattern({ names, pattern, replacement, flags: 'g' });
  const all = await pairsOf(a.tensors, b.tensors, options, replace);
  const comparison = { ...compareReports(a, b, filtered(all, options.filter ?? ''), options), titles };
  return withComparison({ reportVersion: 1, ok: false, verdict: '', checkpoints, problems: [] }, comparison);
}

export function hashedIn({ name, report: { checkpoints } }: SavedReport, wanted?: string): CheckpointReport {
  const names = checkpoints.map((one) => one.name);
  const found =
    wanted === undefined
      ? checkpoints.at(0)
      : (checkpoints.find((one) => one.name === wanted) ??
        checkpoints.find((one) => one.name.startsWith(wanted.replace(/\/?$/, '/'))));
  if (!found)
    return fail(
      'missing-file',
      `${name} has no checkpoint${wanted ? ` named "${wanted}". It has ${listed(names, 20)}` : ''}.`,
    );
  if (hasHashes(found) || (!found.records && found.tensors.length === 0)) return found;
  return fail('bad-option', `${name} has no hashes for ${found.name}. Save it with "tensorglass check --json --hash".`);
}

async function pairsOf(
  a: TensorReport[],
  b: TensorReport[],
  { by, typedRoots = [], rules = [], without = [] }: HashOptions,
  replace: Replace,
): Promise<Pairing<Match<TensorReport>>> {
  const nameOf = ({ name }: { name: string }): string => name;
  const rootIn = (side: TensorReport[], typed = ''): string => parseRoot(typed, side.map(nameOf)) ?? '';
  const [inA, inB] = inRoots([a, b], nameOf, [rootIn(a, typedRoots.at(0)), rootIn(b, typedRoots.at(-1))]);
  const { names, idleRules } = await applyRenameRules(inA.map(nameOf), rules, replace);
  const renamed = inA.map(({ item }, at) => ({ item, name: names[at] }));
  const matcher = new Matcher(renamed, inB);
  if (by === 'position') matcher.matchPositions();
  else matcher.matchEqualNames();
  // The other automatic rules pair tensors whose values are in another order, and so have other hashes.
  if (!without.includes('wrappers')) matcher.matchAfter('wrappers');
  return matcher.pairing(idleRules);
}

function filtered(all: Pairing<Match<TensorReport>>, filter: string): Pairing<Match<TensorReport>> {
  const tensors = [...all.pairs.flatMap(({ a, b }) => [a, b]), ...all.onlyInA, ...all.onlyInB];
  const among = tensors.map(({ name, dtype }) => ({ names: [name], dtype }));
  const passes = filterTest(filter, among);
  if (fieldsIn(filter).some((field) => field === 'bytes' || field === 'slices'))
    fail('bad-option', "A saved report does not have a tensor's bytes or slices to filter by.");
  const unrecorded = { bytes: NaN, slices: NaN, pending: false, partial: false };
  return filterPairing(all, ({ name, dtype, shape, stats }) =>
    passes([name], () => ({ dtype, shape, stats, values: volume(shape), ...unrecorded })),
  );
}

function compareHashes(pair: Match<TensorReport>): HashedPair {
  const { a, b } = pair;
  if (!sameShape(a.shape, b.shape)) return { ...pair, obstacle: OTHER_SHAPE };
  if (!a.sha256 || !b.sha256) return { ...pair, obstacle: 'values unreadable' };
  if (a.dtype !== b.dtype) return { ...pair, obstacle: 'hashes of two types' };
  return { ...pair, difference: { likeness: a.sha256 === b.sha256 ? 'identical' : 'different', ...UNMEASURED } };
}

function recordsVerdict({ records: a }: CheckpointReport, { records: b }: CheckpointReport): PartialVerdict {
  const same = a?.sha256 !== undefined && a.sha256 === b?.sha256;
  const [inA, inB] = [a, b].map((records) => grouped(records?.count ?? 0));
  return {
    same,
    text: same ? `All ${inA} records bit-identical.` : `The records differ: A has ${inA}, and B has ${inB}.`,
  };
}

function hasFault({ findings }: CheckpointReport): boolean {
  return findings.some(({ severity, kind }) => severity === 'fault' || kind === 'nan' || kind === 'inf');
}

function compareReports(
  first: CheckpointReport,
  second: CheckpointReport,
  pairing: Pairing<Match<TensorReport>>,
  alignment: Alignment,
): Omit<ComparisonReport, 'titles'> {
  const sides = [first, second];
  const pairs = pairing.pairs.map(compareHashes);
  const [ofA, ofB] = sides.map(({ format, metadata }) => ({ format, metadata, files: new Map() }));
  const notCompared = ['A report holds no config or tokenizer files, so those were not compared.'];
  const metadata = alignment.tensorsOnly ? undefined : { ...compareSides(ofA, ofB), notCompared, damaged: false };
  const hasRecords = sides.some(({ records, tensors }) => records && tensors.length === 0);
  const { verdict, same, sound } = verdictFrom({
    ...pairing,
    alignment,
    pairs,
    metadata,
    records: hasRecords ? recordsVerdict(first, second) : undefined,
    faults: faultRemarks(sides.map(hasFault)),
    damaged: sides.some(({ problems }) => problems.some(isError)),
  });

  const compared = pairs.flatMap(({ b: { name, shape }, difference }) =>
    difference ? { name, shape, ...difference } : [],
  );
  return {
    verdict: `${verdict} Compared by their hashes.`,
    same,
    sound,
    summary: {
      text: 'Hashes tell which tensors changed, but not by how much.',
      relativeL2: null,
      values: sumOf(compared, ({ shape }) => volume(shape)),
      ...groupChanges(compared),
    },
    metadata,
    onlyInA: pairing.onlyInA.map(({ name }) => name),
    onlyInB: pairing.onlyInB.map(({ name }) => name),
    renamed: pairs.flatMap(({ a, b }) => (a.name === b.name ? [] : { from: a.name, to: b.name })),
    otherShape: pairs.flatMap(({ a, b, obstacle }) =>
      obstacle === OTHER_SHAPE ? { name: b.name, a: a.shape, b: b.shape } : [],
    ),
    otherDtype: pairs.flatMap(({ a, b }) => (a.dtype === b.dtype ? [] : { name: b.name, a: a.dtype, b: b.dtype })),
    tensors: pairs.flatMap(({ b, difference }) => (difference ? { name: b.name, ...difference } : [])),
    notCompared: pairs.flatMap(({ b, obstacle }) => (obstacle ? { name: b.name, reason: obstacle } : [])),
    reordered: [],
    rules: appliedRules(pairs),
    otherLayout: [],
  };
}
