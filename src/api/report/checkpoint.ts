import { volume } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { typeName } from '../../core/model/tensor';
import type { RecordSet } from '../../core/model/records';
import { checkpointPart, type Part } from '../check/part';
import { assess, verdictText } from '../check/verdict';
import { modelOf } from '../open/model';
import { withFiles, withUnchangedFiles } from '../open/origin';
import { batchesOf, Scheduler } from '../scheduler/scheduler';
import { sha256Of, type Hashes } from './digest';
import { entriesInFileOrder, isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { recordRuns } from './record-runs';
import { storedBytes } from '../../core/model/tensor';
import type { CheckpointReport, TensorReport, WeightReport } from './schema';
import { retryUnreachable, storeFailure } from '../scan/store-results';

/** `stats` gives what a scan has found, and `hashes` also reads each tensor that the scan did not hash. */
export type ReportDepth = 'stats' | 'hashes';

export async function checkpointReport(
  checkpoint: OpenCheckpoint,
  depth: ReportDepth,
  job: Job,
  judge: (checkpoint: OpenCheckpoint) => Part = checkpointPart,
): Promise<CheckpointReport> {
  const { found, entries, contents, origin } = checkpoint;
  const hashes = depth === 'hashes' ? await withFiles([origin], () => hashesOf(checkpoint, job)) : undefined;
  const walked = checkpoint.recordsPending ? undefined : contents.records;
  const records =
    walked &&
    (await withUnchangedFiles([origin], () => recordsReport(walked, depth === 'hashes', job)).catch(
      (thrown: unknown) => {
        storeFailure(checkpoint, thrown);
        return recordsReport(walked, false, job);
      },
    ));
  const isTrusted = (entry: Entry): boolean =>
    hashes?.has(entry) ?? (depth === 'stats' && entry.scanned && isWhole(entry));
  const tensors: TensorReport[] = [];
  for (const entry of entries) {
    const { tensor, coverage } = entry;
    const slices = tensor.slices
      .filter(({ size }) => volume(size) > 0)
      .map(({ start, size, file }) => ({ start, size, file }));
    tensors.push({
      name: tensor.name,
      dtype: typeName(tensor),
      shape: tensor.shape,
      ...(isTrusted(entry) && { ...hashes?.get(entry), stats: entry.summary?.stats }),
      slices: slices.length > 1 || coverage.gaps.length > 0 ? slices : undefined,
    });
  }
  const weights = checkpoint.weights.flatMap((entry): WeightReport[] => {
    const { tensor, recipe, summary } = entry;
    if (!recipe) return [];
    const parts = recipe.parts.map((part) => part.tensor.name);
    const results = isTrusted(entry) && { ...hashes?.get(entry), stats: summary?.stats };
    return [{ name: tensor.name, scheme: recipe.scheme, shape: tensor.shape, parts, ...results }];
  });
  const part = judge(checkpoint);
  return {
    name: found.name,
    format: found.format.id,
    scanned: checkpoint.isScanned,
    files: contents.files.map(({ path, size }) => ({ name: path, size })),
    model: modelOf(checkpoint),
    tensors,
    weights: weights.length > 0 ? weights : undefined,
    records,
    dataset: checkpoint.scans.dataset?.report,
    metadata: checkpoint.metadata,
    problems: checkpoint.problems,
    checks: part.checks,
    ...findingsReport(part),
    verdict: verdictText(assess([part])),
  };
}

/** A tensor that can no longer be read has no hash, and the reason joins the problems. */
async function hashesOf(checkpoint: OpenCheckpoint, job: Job): Promise<Map<Entry, Hashes>> {
  const entries = checkpoint.all.filter((entry) => entry.scanned && isWhole(entry));
  const hashes = new Map<Entry, Hashes>();
  for (const entry of entries) {
    const sha256 = checkpoint.scans.hashes.get(entry.id);
    if (sha256) hashes.set(entry, { sha256 });
  }
  const left = entriesInFileOrder(entries.filter((entry) => !hashes.has(entry)));
  const bytesOf = ({ tensor }: Entry): number => storedBytes(tensor) * (tensor.blocks ? 2 : 1);
  job.expect(sumOf(left, bytesOf));
  if (checkpoint.isScanned) retryUnreachable(checkpoint);
  const scheduler = new Scheduler([checkpoint], job);
  await scheduler.forEach(batchesOf(left, bytesOf), async (batch, thread) => {
    const recipes = batch.map((entry) => scheduler.sources.recipeOf(entry));
    for (const [index, result] of (await thread('hash', recipes, undefined)).entries()) {
      if ('code' in result) checkpoint.scans.addProblem(result);
      else hashes.set(batch[index], result);
    }
  });
  await checkpoint.origin.confirmUnchanged().catch((thrown: unknown) => {
    storeFailure(checkpoint, thrown);
    hashes.clear();
  });
  return hashes;
}

async function recordsReport(records: RecordSet, hash: boolean, job: Job): Promise<CheckpointReport['records']> {
  const { count, multipart, bytes } = records.summary();
  if (!hash) return { count, multipart, bytes };
  job.expect(bytes);
  return { count, multipart, bytes, sha256: await sha256Of(recordRuns(records, 0, count), job) };
}

export function findingsReport({ findings, passedOver }: Part): Pick<CheckpointReport, 'findings' | 'passedOver'> {
  return {
    findings: findings.map(({ kind, severity, tensor, axis, indices, message, fix }) => ({
      kind,
      severity,
      tensor: tensor || undefined,
      axis,
      indices,
      message,
      fix,
    })),
    passedOver: passedOver.map(({ kind, tensor, message }) => ({ kind, tensor, message })),
  };
}
