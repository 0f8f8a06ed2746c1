import { save, type Destination } from '../../convert/save';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import type { Note } from '../../core/model/output';
import { failWith, fail } from '../../core/model/problem';
import type { FileRef } from '../../platform/file-ref';
import { verifyFiles } from '../check/check';
import { weightChanges } from '../lora/merge';
import type { Catalog } from '../open/catalog';
import { checksOn } from '../open/checks';
import { type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { open } from '../open/open';
import { withFiles, withUnchangedFiles, type FileOrigin } from '../open/origin';
import type { ConversionReport } from '../report/schema';
import { scan, scanSome } from '../scan/scan';
import { leftByScan } from '../scan/taken';
import { filterNeedsScan } from '../table/filter';
import { rootOf } from './choice';
import { refuseDamaged } from './damage';
import type { ConvertRequest } from './options';
import { othersOf, packsImages, type ConversionSource } from './outputs';
import type { Plan } from './plan';
import { planConversion } from './planner';
import { plannedReport, type Written } from './report';
import { canVerify, checkVerifiable, verifyOutput, type Verdict } from './verify';
import { throwIfInterrupted } from '../scan/store-results';

/** A finished conversion. */
export interface Conversion extends Written {
  /** Reads the output back, and holds it against the source. Absent where it cannot be read back. */
  verify?: (job: Job) => Promise<Verdict>;
  /** Absent where `verify` is. */
  openOutput?: (job: Job) => Promise<Catalog>;
}

/**
 * What would be written, with all its losses, for a caller that cannot show a plan first. It reads what a scan has not
 * yet reached. The plan itself is not kept, as it is as large as the list of tensors.
 */
export async function previewConversion(
  source: ConversionSource,
  request: ConvertRequest,
  job: Job,
  willVerify = false,
): Promise<ConversionReport> {
  const { checkpoint, adapter } = source;
  const read = packsImages(source, request) ? undefined : checkpoint;
  if (read) await scanSource(read, source, request, job);
  const plan = await planConversion(source, request, job);
  if (willVerify) checkVerifiable(plan);
  const model = read && (plan.model ?? read);
  const merged = model && adapter && (await weightChanges(model, adapter, rootOf(model, request), job, plan.rounded));
  return plannedReport(plan, merged);
}

async function scanSource(
  checkpoint: OpenCheckpoint,
  source: ConversionSource,
  request: ConvertRequest,
  job: Job,
): Promise<void> {
  for (const side of [checkpoint, ...othersOf(source)]) await scanOrFail(side, [], job);
  refuseDamaged(source, request);
  const { filter: text = '', regex = false } = request;
  if (filterNeedsScan({ text, regex })) await scanOrFail(checkpoint, checkpoint.all, job);
  // Whether a head is its embedding's copy is known only at the end of a whole scan.
  if (request.repair) await scan(checkpoint, job);
  const { entries, otherEntries = [] } = await planConversion(source, request, job);
  await scanOrFail(checkpoint, entries, job);
  for (const [other, own] of otherEntries) await scanOrFail(other, own, job);
  await verifySource(source, request, job);
}

/** For a source whose values have been scanned. A remote file of which only a part is wanted is not fetched for its hash. */
async function verifySource(source: ConversionSource, request: ConvertRequest, job: Job): Promise<void> {
  for (const side of [source.checkpoint, ...othersOf(source)])
    if (side && (side.isScanned || side.remoteBytes === 0)) await verifyFiles(side, job);
  refuseDamaged(source, request);
}

/** Throws if a file could not be reached: that may pass, so it must not be planned as a loss. */
async function scanOrFail(checkpoint: OpenCheckpoint, entries: Entry[], job: Job): Promise<void> {
  await scanSome(checkpoint, entries, job);
  if (checkpoint.isInterrupted || checkpoint.recordsPending) failWith(checkpoint.problems);
}

/** Writes what `planConversion` says. If it fails or is cancelled, the destination takes back what was written. */
export function convert(
  source: ConversionSource,
  request: ConvertRequest,
  destination: Destination<FileRef>,
  job: Job,
): Promise<Conversion> {
  const { origin } = source;
  return withFiles([origin], async () => {
    const plan = await checkedPlan(source, request, job);
    await verifySource(source, request, job);
    if (plan.files.length === 0) fail('unsupported', 'There is nothing to write.');
    const read = ((plan.written ?? plan.copied) && source.checkpoint?.origin) ?? origin;
    const origins = [read, ...(plan.origins ?? [])];
    const confirm = async (): Promise<void> => {
      await Promise.all(origins.map((one) => one.confirmUnchanged()));
    };
    const { files, handles } = await withFiles(origins, () =>
      withWorkers(plan, () => save(plan.files, destination, confirm, job)),
    );
    const failures = plan.scheduler?.failures.map(({ message }): Note => ({ kind: 'warning', message })) ?? [];
    const notes = [...(plan.afterwards?.() ?? []), ...failures];
    const records = plan.records && plan.records - (plan.recordsLeftOut?.() ?? 0);
    return { files, notes, records, ...(handles && canVerify(plan) && readingBack(source, request, origins, handles)) };
  });
}

/** It stands apart, so that what it returns keeps no plan in memory. */
function readingBack(
  source: ConversionSource,
  request: ConvertRequest,
  origins: FileOrigin[],
  written: FileRef[],
): Pick<Conversion, 'verify' | 'openOutput'> {
  // A module in a subfolder has weights of its own.
  const own = written.filter(({ path }) => !path.includes('/'));
  const openOutput = (job: Job): Promise<Catalog> => open(source.origin.platform, own, job);
  const verify = (job: Job): Promise<Verdict> =>
    withUnchangedFiles(origins, async () => {
      const output = await openOutput(job);
      const expected = await planConversion(source, request, job);
      return withWorkers(expected, () => verifyOutput(expected, output, job));
    });
  return { verify, openOutput };
}

function withWorkers<Result>({ scheduler }: Plan, work: () => Promise<Result>): Promise<Result> {
  return scheduler ? scheduler.withWorkers(work) : work();
}

/** Only a scan checks checksums and finds overflow, so what it has not reached is scanned before anything is written. */
async function checkedPlan(source: ConversionSource, request: ConvertRequest, job: Job): Promise<Plan> {
  const agreed = await planConversion(source, request, job);
  refuseDamaged(source, request);
  const { checkpoint } = source;
  if (!checkpoint) return agreed;
  const { entries, otherEntries = [] } = agreed;
  const checks = checksOn(checkpoint.pendingChecks, entries);
  const isRead = (side: OpenCheckpoint, own: Entry[]): boolean =>
    own.every(({ scanned }) => scanned) && checksOn(side.pendingChecks, own).length === 0;
  if (isRead(checkpoint, entries) && otherEntries.every(([other, own]) => isRead(other, own))) return agreed;
  for (const [other, own] of otherEntries) await scanOrFail(other, own, job);
  const { scanTensors } = await import('../scan/scan-tensors');
  await scanTensors(checkpoint, await leftByScan(checkpoint.scans, agreed.entries, job), job);
  job.expect(sumOf(checks, ({ bytes }) => bytes));
  await (await import('../scan/run-checks')).runChecks(checkpoint, checks, job);
  throwIfInterrupted(checkpoint);
  refuseDamaged(source, request);
  const plan = await planConversion(source, request, job);
  if (losses(plan) !== losses(agreed))
    fail(
      'corrupt',
      'Reading the values showed losses that the plan did not have. Look at it again before you convert.',
    );
  return plan;
}

function losses({ notes }: Plan): string {
  return JSON.stringify(notes.filter(({ kind }) => kind === 'loss'));
}
