import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { folderOfCheckpoint } from '../../models/file-names';
import type { Check } from '../../core/model/check';
import { checkpointPart, type Part } from '../check/part';
import { partIn, partsOf, scopeOf } from '../check/scope';
import { assess, countsInWords, verdictText, type Grounds } from '../check/verdict';
import type { Detected } from '../open/discovery';
import type { Comparison } from '../compare/comparison';
import { filterEntries, inNaturalOrder, type TableFilter } from '../table/filter';
import { tensorRowStats } from '../table/row';
import { sortItems, type Sort } from '../table/sorting';
import { comparisonReport } from './comparison';
import { type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Catalog } from '../open/catalog';
import type { CheckpointReport, ComparisonReport, Report } from './schema';

import { checkpointReport, findingsReport } from './checkpoint';

export interface ReportRequest {
  /** The checkpoints that the report is about. The catalogs' others follow, with nothing that needs a pass over them. */
  subjects: OpenCheckpoint[];
  catalogs: Catalog[];
  comparison?: Comparison;
  /** The relative L2 up to which a pair counts as the same. */
  tolerance?: number;
  /** Of the subjects' tensors, only those that pass are listed. */
  filter?: TableFilter;
  /** With a filter: the order of those tensors. */
  sort?: Sort;
  /** Reads the subjects once more, for their SHA-256. */
  hash: boolean;
  events?: Grounds['events'];
  /** A further part of the verdict, such as the comparison with a SHA256SUMS. */
  extra?: Part;
}

export async function report(
  { subjects, catalogs, comparison, tolerance, filter, sort, hash, events, extra }: ReportRequest,
  job: Job,
): Promise<Report> {
  const checkpoints: CheckpointReport[] = [];
  for (const checkpoint of new Set(subjects)) {
    const whole = await checkpointReport(checkpoint, hash ? 'hashes' : 'stats', job);
    checkpoints.push(filter ? await filtered(whole, checkpoint, filter, sort) : whole);
  }
  const parts = extra ? [extra] : [];
  for (const subject of subjects)
    if (!catalogs.some(({ discovery }) => discovery.found.includes(subject.found))) parts.push(checkpointPart(subject));
  for (const catalog of catalogs) {
    const { found } = catalog.discovery;
    const own = subjects.filter((subject) => found.includes(subject.found));
    checkpoints.push(...(await otherReports(catalog, (one) => !own.some((subject) => subject.found === one), job)));
    parts.push(...partsOf(scopeOf(catalog), own));
  }
  const whole = reportOfParts(parts, checkpoints, { events });
  return comparison ? withComparison(whole, comparisonReport(comparison, tolerance)) : whole;
}

/** The question is then whether the two are the same. Each checkpoint keeps its own verdict. */
export function withComparison(whole: Report, comparison: ComparisonReport): Report {
  return { ...whole, ok: comparison.same, verdict: comparison.verdict, comparison };
}

/** What is known of the catalog's checkpoints that pass `isOther`. No value is read. */
export async function otherReports(
  catalog: Catalog,
  isOther: (found: Detected) => boolean,
  job: Job,
): Promise<CheckpointReport[]> {
  const reports: CheckpointReport[] = [];
  const judged = new Set(scopeOf(catalog).checkpoints);
  for (const [index, found] of catalog.discovery.found.entries()) {
    // A rank's file is judged in the model that joins it. By itself it may hold only placeholders.
    const judge = (one: OpenCheckpoint): Part => ({
      ...partIn(catalog, one),
      ...(!judged.has(index) && { findings: [] }),
    });
    const other = isOther(found) ? await catalog.borrow(index) : undefined;
    if (other) reports.push(await checkpointReport(other, 'stats', job, judge));
    await job.step();
  }
  return reports;
}

/** Gives each checkpoint its share of the one verdict. */
export function reportOfParts(parts: Part[], checkpoints: CheckpointReport[], grounds: Grounds): Report {
  const verdict = assess(parts, grounds);
  const byName = groupBy(parts, ({ name }) => name);
  const beside = groupBy(
    parts.filter(({ kind }) => kind !== 'checkpoint'),
    ({ name }) => folderOf(name),
  );
  const reported = new Set(checkpoints.flatMap(({ problems }) => problems.map(({ message }) => message)));
  return {
    reportVersion: 1,
    ok: verdict.ok,
    verdict: verdictText(verdict),
    checkpoints: checkpoints.map((one) => {
      const named = byName.get(one.name)?.filter(({ kind }) => kind === 'checkpoint') ?? [];
      if (named.length !== 1 || named[0].progress === 'waiting') return one;
      const [own, sideParts] = [named[0], beside.get(folderOfCheckpoint(one.name)) ?? []];
      const alone = assess([own], grounds);
      const elsewhere = countsInWords({ errors: verdict.errors - alone.errors, faults: verdict.faults - alone.faults });
      const headline = alone.tone === 'bad' ? alone.headline : 'This checkpoint has no error or fault.';
      return {
        ...one,
        ...findingsReport(own),
        checks: oneOfEachName([own, ...sideParts].flatMap(({ checks }) => checks)),
        verdict: elsewhere ? `${headline} Other files have ${elsewhere}. ${alone.basis}`.trim() : verdictText(alone),
      };
    }),
    problems: parts.flatMap(({ problems }) => problems).filter(({ message }) => !reported.has(message)),
  };
}

function oneOfEachName(checks: Check[]): Check[] {
  return Array.from(
    groupBy(checks, ({ name }) => name),
    ([name, alike]) => ({
      name,
      done: alike.every(({ done }) => done),
      reason: alike.flatMap(({ reason }) => reason ?? []).join(' ') || undefined,
    }),
  );
}

async function filtered(
  whole: CheckpointReport,
  checkpoint: OpenCheckpoint,
  filter: TableFilter,
  sort: Sort | undefined,
): Promise<CheckpointReport> {
  const passing = async <Named extends { name: string }>(entries: Entry[], listed: Named[]): Promise<Named[]> => {
    const byName = new Map(listed.map((one) => [one.name, one]));
    const taken = await filterEntries(entries, filter, checkpoint.origin.platform);
    return (sort ? sortItems(inNaturalOrder(taken), sort, tensorRowStats) : taken).flatMap(
      ({ tensor }) => byName.get(tensor.name) ?? [],
    );
  };
  return {
    ...whole,
    tensors: await passing(checkpoint.entries, whole.tensors),
    weights: whole.weights && (await passing(checkpoint.weights, whole.weights)),
  };
}

/** JSON has no NaN or infinity, and would write null for them. */
export function reportText(report: Report): string {
  const spelled = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify(report, spelled, 1)}\n`;
}
