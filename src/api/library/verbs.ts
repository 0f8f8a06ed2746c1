import { History } from '../history/history';
import { Job } from '../../core/io/job';
import { align, compare as compareCheckpoints } from '../compare/compare';
import { rootsOf } from '../compare/roots';
import { comparisonReport } from '../report/comparison';
import { historyReport } from '../report/history';
import { checkpointReport } from '../report/checkpoint';
import { report as reportOn, reportOfParts } from '../report/report';
import { check as checkScope, keepResult, narrowed, readWhole } from '../check/check';
import { checkAll } from '../check/check-all';
import { partsOf, scopeOf } from '../check/scope';
import { applyPattern } from '../../platform/pattern';
import { sourceOf } from './checkpoint';
import { likeOf } from './open';
import type {
  Checkpoint,
  CheckOptions,
  CheckpointReport,
  CompareOptions,
  ComparisonReport,
  HistoryOptions,
  HistoryReport,
  ProbeOptions,
  ProbeReport,
  Report,
  ScanOptions,
} from './types';
import { throwIfInterrupted } from '../scan/store-results';

/** Reads every value, and gives the statistics, problems and findings. What an earlier call has read is not read again. */
export function scan(checkpoint: Checkpoint, options: ScanOptions = {}): Promise<CheckpointReport> {
  return Job.run(options, async (job) => {
    const { opened, catalog } = sourceOf(checkpoint);
    await readWhole(opened, job, options.hash);
    throwIfInterrupted(opened);
    const scope = scopeOf(catalog);
    await checkScope(
      narrowed(scope, opened, () => false),
      job,
    );
    const own = await checkpointReport(opened, options.hash ? 'hashes' : 'stats', job);
    keepResult(catalog, opened);
    return reportOfParts(partsOf(scope, [opened]), [own], {}).checkpoints[0];
  });
}

/** Checks all that was opened with this checkpoint, as `tensorglass check` does. The report's `ok` is the answer. */
export function check(checkpoint: Checkpoint, options: CheckOptions = {}): Promise<Report> {
  const { only, strict, hash, quick, dataset, against } = options;
  return Job.run(options, async (job) => {
    const scope = scopeOf(sourceOf(checkpoint).catalog, only);
    const { parts, reports } = await checkAll(
      scope,
      { quick, dataset, against, depth: hash ? 'hashes' : 'stats' },
      job,
    );
    return reportOfParts(parts, reports, { strict });
  });
}

/** Scans both, and tells how B differs from A. A side can be a saved report, which is compared by its hashes. */
export function compare(
  a: Checkpoint | Report,
  b: Checkpoint | Report,
  options: CompareOptions = {},
): Promise<ComparisonReport> {
  const { by = 'name', rename: rules, without, tolerance, filter, tensorsOnly, roots = [] } = options;
  return Job.run(options, async (job) => {
    if ('reportVersion' in a || 'reportVersion' in b) {
      const [{ compareByHashes }, { savedReportOf }] = await Promise.all([
        import('../compare/by-hashes'),
        import('../report/saved'),
      ]);
      const sides = [a, b].map((side) =>
        'reportVersion' in side ? savedReportOf(side, 'the report') : sourceOf(side).opened,
      );
      const request = { by, rules, without, tolerance, filter, tensorsOnly, typedRoots: roots };
      return (await compareByHashes(sides, { applyPattern: async (pattern) => applyPattern(pattern) }, request, job))
        .comparison!;
    }
    const [left, right] = [a, b].map((side) => sourceOf(side).opened);
    const alignment = { by, rules, without, filter, tensorsOnly, roots: rootsOf(left, right, roots) };
    const comparison = await align(left, right, alignment);
    await compareCheckpoints(comparison, job, true);
    for (const side of [a, b]) throwIfInterrupted(sourceOf(side).opened);
    return comparisonReport(comparison, tolerance);
  });
}

/** Follows every tensor through the run that this checkpoint is a step of, or that was opened with it. */
export function history(checkpoint: Checkpoint, options: HistoryOptions = {}): Promise<HistoryReport> {
  return Job.run(options, async (job) => {
    const { opened, catalog } = sourceOf(checkpoint);
    const run = History.of(catalog, catalog.discovery.found.indexOf(opened.found), options.changes);
    await run.read(job);
    return historyReport(run);
  });
}

/** Runs a language model once over a short text, or finds where two diverge. Throws for a model that it cannot run. */
export function probe(checkpoint: Checkpoint, options: ProbeOptions = {}): Promise<ProbeReport> {
  const { against, merge, text, tolerance } = options;
  return Job.run(options, async (job) => {
    const checkpoints = [checkpoint, ...(against ? [against] : [])].map((one) => sourceOf(one).opened);
    const { platform } = checkpoints[0].origin;
    const like = options.like ? await likeOf(platform, options.like, job) : undefined;
    const request = { checkpoints, adapter: merge && sourceOf(merge).opened, like, text, tolerance };
    return (await import('../probe/probe')).probe(request, job);
  });
}

/** The report that the page and the command give, of what is known so far. Scan first, for statistics and hashes. */
export function report(checkpoint: Checkpoint, options: ScanOptions = {}): Promise<Report> {
  return Job.run(options, (job) => {
    const { opened, catalog } = sourceOf(checkpoint);
    return reportOn({ subjects: [opened], catalogs: [catalog], hash: options.hash ?? false }, job);
  });
}

/** One page that stands alone, from a report or from what `compare` or `history` gave. */
export async function html(made: Report | ComparisonReport | HistoryReport): Promise<string> {
  const [{ reportHtml }, { savedReportOf }] = await Promise.all([import('../html/page'), import('../report/saved')]);
  const bare = { reportVersion: 1, checkpoints: [] };
  const whole =
    'reportVersion' in made ? made : 'steps' in made ? { ...bare, history: made } : { ...bare, comparison: made };
  return reportHtml(savedReportOf(whole, 'The report').report);
}
