// Compares where a side is a saved report. Hashes tell which tensors differ, but not by how much.
import type { Difference } from '../../analysis/comparison/difference';
import { parseRoot } from '../../convert/root';
import { groupBy, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape, volume } from '../../core/model/box';
import { fail, isError } from '../../core/model/problem';
import { grouped, listed } from '../../core/text/humanize';
import { withoutWrappers } from '../../models/names/wrappers';
import type { Platform } from '../../platform/platform';
import { readWhole } from '../check/check';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { checkpointReport } from '../report/checkpoint';
import { withComparison } from '../report/report';
import type { SavedReport } from '../report/saved';
import type { CheckpointReport, ComparisonReport, Report, TensorReport } from '../report/schema';
import { throwIfInterrupted } from '../scan/store-results';
import { fieldsIn, filterTest } from '../table/conditions';
import { AUTO_RULES, type Alignment } from './alignment';
import { compareSides } from './metadata';
import { OTHER_SHAPE } from './pair';
import { inRoots } from './roots';
import { groupChanges } from './summary';
import { alignmentRemarks, filterRemark, metadataVerdict, tensorVerdict } from './verdict';

export type HashedSide = OpenCheckpoint | SavedReport;

export interface HashOptions extends Omit<Alignment, 'roots'> {
  /** One for both sides, or A's and then B's. */
  typedRoots?: string[];
  /** Which of a report's checkpoints to take, for A and for B. By default, its first. */
  names?: (string | undefined)[];
  tolerance?: number;
}

type PatternRunner = Pick<Platform, 'applyPattern'>;

interface HashedPair {
  a: TensorReport;
  b: TensorReport;
  unwrapped?: boolean;
}

interface HashedPairing {
  pairs: HashedPair[];
  /** Only in A, and only in B. */
  rest: TensorReport[][];
  idleRules: string[];
}

export async function compareByHashes(
  sides: HashedSide[],
  platform: PatternRunner,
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
  const comparison = {
    ...compareReports(a, b, await pairsOf(a.tensors, b.tensors, options, platform), options),
    titles,
  };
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
  const { tensors, records } = found;
  if (records?.sha256 || tensors.some(({ sha256 }) => sha256) || (!records && tensors.length === 0)) return found;
  return fail('bad-option', `${name} has no hashes for ${found.name}. Save it with "tensorglass check --json --hash".`);
}

async function pairsOf(
  a: TensorReport[],
  b: TensorReport[],
  { by, typedRoots = [], rules = [], without = [] }: HashOptions,
  platform: PatternRunner,
): Promise<HashedPairing> {
  const [ofA, ofB] = [a, b].map(
    (side, at) =>
      parseRoot(
        typedRoots.at(-at) ?? '',
        side.map(({ name }) => name),
      ) ?? '',
  );
  let sides = inRoots([a, b], ({ name }) => name, [ofA, ofB]);
  const idleRules: string[] = [];
  for (const rule of rules) {
    const ruled = await platform.applyPattern({ ...rule, names: sides[0].map(({ name }) => name), flags: 'g' });
    if (ruled.every((name) => name === null)) idleRules.push(rule.pattern);
    sides[0] = sides[0].map((one, at) => ({ ...one, name: ruled[at] ?? one.name }));
  }
  if (by === 'position') sides = sides.map((side) => side.map((one, at) => ({ ...one, name: String(at) })));
  const pairs: HashedPair[] = [];
  for (const unwrapped of without.includes('wrappers') ? [false] : [false, true]) {
    const key = ({ name }: { name: string }): string => (unwrapped ? withoutWrappers(name) : name);
    const [claims, offers] = sides.map((side) => groupBy(side, key));
    const isPaired = (one: { name: string }): boolean =>
      claims.get(key(one))?.length === 1 && offers.get(key(one))?.length === 1;
    for (const offer of sides[1].filter(isPaired))
      pairs.push({ a: claims.get(key(offer))![0].item, b: offer.item, unwrapped });
    sides = sides.map((side) => side.filter((one) => !isPaired(one)));
  }
  return { pairs, idleRules, rest: sides.map((side) => side.map(({ item }) => item)) };
}

function reportFilter(filter: string, tensors: TensorReport[]): (tensor: TensorReport) => boolean {
  const among = tensors.map(({ name, dtype }) => ({ names: [name], dtype }));
  const passes = filterTest(filter, among);
  if (fieldsIn(filter).some((field) => field === 'bytes' || field === 'slices'))
    fail('bad-option', "A saved report does not have a tensor's bytes or slices to filter by.");
  return ({ name, dtype, shape, stats }) => {
    const figures = {
      dtype,
      shape,
      stats,
      values: volume(shape),
      bytes: NaN,
      slices: NaN,
      pending: false,
      partial: false,
    };
    return passes([name], () => figures);
  };
}

function obstacleTo({ a, b }: HashedPair): string | undefined {
  if (!sameShape(a.shape, b.shape)) return OTHER_SHAPE;
  if (!a.sha256 || !b.sha256) return 'values unreadable';
  return a.dtype === b.dtype ? undefined : 'hashes of two types';
}

function differenceOf(pair: HashedPair): Difference | undefined {
  if (obstacleTo(pair)) return undefined;
  const likeness = pair.a.sha256 === pair.b.sha256 ? 'identical' : 'different';
  return { likeness, maxAbsDiff: null, relativeL2: null, cosine: null, nonFinitePairs: 0, nonFiniteChanges: 0 };
}

function recordsVerdict(
  { records: a }: CheckpointReport,
  { records: b }: CheckpointReport,
): { same: boolean; text: string } {
  const same = a?.sha256 !== undefined && a.sha256 === b?.sha256;
  const [inA, inB] = [a, b].map((records) => grouped(records?.count ?? 0));
  return {
    same,
    text: same ? `All ${inA} records bit-identical.` : `The records differ: A has ${inA}, and B has ${inB}.`,
  };
}

function compareReports(
  a: CheckpointReport,
  b: CheckpointReport,
  all: HashedPairing,
  alignment: Alignment,
): Omit<ComparisonReport, 'titles'> {
  const passes = reportFilter(alignment.filter ?? '', [
    ...all.pairs.flatMap((pair) => [pair.a, pair.b]),
    ...all.rest.flat(),
  ]);
  const pairs = all.pairs.filter((pair) => passes(pair.a) || passes(pair.b));
  const [onlyInA, onlyInB] = all.rest.map((side) => side.filter(passes).map(({ name }) => name));
  const filteredOut = all.pairs.length + all.rest.flat().length - pairs.length - onlyInA.length - onlyInB.length;
  const [ofA, ofB] = [a, b].map(({ format, metadata }) => ({ format, metadata, files: new Map() }));
  const notCompared = ['A report holds no config or tokenizer files, so those were not compared.'];
  const metadata = alignment.tensorsOnly ? undefined : { ...compareSides(ofA, ofB), notCompared, damaged: false };
  const ofTensors = tensorVerdict(pairs.map(differenceOf), onlyInA.length, onlyInB.length);
  const hasRecords = [a, b].some(({ records, tensors }) => records && tensors.length === 0);
  const ofValues = [...(ofTensors ? [ofTensors] : []), ...(hasRecords ? [recordsVerdict(a, b)] : [])];
  const parts = [...ofValues, ...metadataVerdict(metadata, ofValues.length === 0)];
  const takesNothing = !ofTensors && filteredOut > 0;
  const damaged = [a, b].some(({ problems }) => problems.some(isError));
  const faulty = ['A', 'B'].filter((_, at) =>
    [a, b][at].findings.some(({ severity, kind }) => severity === 'fault' || kind === 'nan' || kind === 'inf'),
  );
  const unwrapped = pairs.filter((pair) => pair.unwrapped).length;
  const same = parts.length > 0 && parts.every((part) => part.same) && !damaged && !takesNothing;
  const sentences = [
    parts.length === 0 && !takesNothing && 'There are no tensors to compare.',
    ...parts.map(({ text }) => text),
    faulty.length > 0 && `Health finds a fault in ${listed(faulty)}.`,
    damaged && 'Not all of the files could be read.',
    filterRemark(filteredOut, takesNothing),
    unwrapped > 0 && `To line them up, ${AUTO_RULES.wrappers}.`,
    ...alignmentRemarks(alignment, all.idleRules),
    'Compared by their hashes.',
    ...(metadata?.notCompared ?? ['Only tensors were compared.']),
  ];
  const compared = pairs.flatMap((pair) => {
    const difference = differenceOf(pair);
    return difference ? { ...pair, difference } : [];
  });
  const tensors = compared.map(({ b: { name, shape }, difference }) => ({ name, shape, ...difference }));
  const values = sumOf(tensors, ({ shape }) => volume(shape));
  return {
    verdict: sentences.filter(Boolean).join(' '),
    same,
    sound: same && faulty.length === 0,
    summary: {
      text: 'Hashes tell which tensors changed, but not by how much.',
      relativeL2: null,
      values,
      ...groupChanges(tensors),
    },
    metadata,
    onlyInA,
    onlyInB,
    renamed: pairs.flatMap((pair) => (pair.a.name === pair.b.name ? [] : { from: pair.a.name, to: pair.b.name })),
    otherShape: pairs.flatMap((pair) =>
      obstacleTo(pair) === OTHER_SHAPE ? { name: pair.b.name, a: pair.a.shape, b: pair.b.shape } : [],
    ),
    otherDtype: pairs.flatMap((pair) =>
      pair.a.dtype === pair.b.dtype ? [] : { name: pair.b.name, a: pair.a.dtype, b: pair.b.dtype },
    ),
    tensors: compared.map(({ b: { name }, difference }) => ({ name, ...difference })),
    notCompared: pairs.flatMap((pair) => {
      const reason = obstacleTo(pair);
      return reason ? { name: pair.b.name, reason } : [];
    }),
    reordered: [],
    rules: unwrapped > 0 ? [{ rule: 'wrappers', pairs: unwrapped }] : [],
    otherLayout: [],
  };
}
