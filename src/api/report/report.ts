import type { Finding } from '../../analysis/findings/findings';
import type { Stats } from '../../analysis/statistics/summary';
import { volume, type Box, type Shape } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import { countElements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';
import type { Metadata } from '../../core/model/metadata';
import { typeName, type Tensor } from '../../core/model/tensor';
import { toProblem, type Problem } from '../../core/model/problem';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { RecordSet } from '../../core/model/records';
import type { Comparison } from '../compare/comparison';
import { comparisonReport, type ComparisonReport } from '../../session/views/comparison';
import { sha256Of } from './digest';
import { rankedFindings } from '../../session/views/health';
import { entriesInFileOrder, isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import type { Catalog } from '../open/catalog';
import { recordRuns } from './record-runs';
import { storedBytes } from '../../core/model/tensor';

/** The fields are a public interface: see docs/automation.md. */
export interface Report {
  reportVersion: 1;
  checkpoints: CheckpointReport[];
  problems: Problem[];
  comparison?: ComparisonReport;
}

interface CheckpointReport {
  name: string;
  format: string;
  scanned: boolean;
  files: { name: string; size: number }[];
  tensors: TensorReport[];
  records?: { count: number; multipart: number; bytes: number; sha256: string };
  metadata: Metadata;
  problems: Problem[];
  findings: Omit<Finding, 'cells'>[];
}

interface TensorReport {
  name: string;
  dtype: string;
  shape: Shape;
  /** For a block type, of the blocks as stored. */
  sha256?: string;
  dequantizedSha256?: string;
  stats?: Stats;
  slices?: (Box & { file: string })[];
}

type Hashes = Pick<TensorReport, 'sha256' | 'dequantizedSha256'>;

async function tensorHashes(tensor: Tensor, job: Job): Promise<Hashes> {
  const bytesAnElement = storedBytes(tensor) / (volume(tensor.shape) || 1);
  const values = await sha256Of(
    streamRowMajor(tensor),
    job,
    (run) => countElements(tensor.dtype, run) * bytesAnElement,
  );
  if (!tensor.blocks) return { sha256: values };
  return { sha256: await sha256Of(tensor.blocks(), job), dequantizedSha256: values };
}

/** The checkpoint on screen, and any that it is compared with, in full. The drop's others are listed, with nothing that would need a pass over them. */
export async function reportOf(
  catalog: Catalog,
  shown: Inspection | undefined,
  comparison: Comparison | undefined,
  job: Job,
): Promise<Report> {
  const full = [shown, comparison?.b].filter((inspection) => inspection !== undefined);
  const checkpoints: CheckpointReport[] = [];
  for (const inspection of full) checkpoints.push(await checkpointReport(inspection, job));
  for (const [index, found] of catalog.discovery.found.entries()) {
    const other = full.some((inspection) => inspection.found === found) ? undefined : await catalog.inspect(index);
    if (other) checkpoints.push(await checkpointReport(other));
    await job.step();
  }
  return {
    reportVersion: 1,
    checkpoints,
    problems: catalog.problems,
    comparison: comparison && comparisonReport(comparison),
  };
}

/** Without a job, no values are read. */
async function checkpointReport(inspection: Inspection, job?: Job): Promise<CheckpointReport> {
  const { found, entries, checkpoint } = inspection;
  const hashes = job && (await hashesOf(inspection, job));
  const records =
    job && !inspection.recordsPending && checkpoint.records ? await recordsReport(checkpoint.records, job) : undefined;
  if (records) await inspection.fileSet.confirmUnchanged();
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
      ...(hashes?.has(entry) && { ...hashes.get(entry), stats: entry.summary?.stats }),
      slices: slices.length > 1 || coverage.gaps.length > 0 ? slices : undefined,
    });
  }
  return {
    name: found.name,
    format: found.format.id,
    scanned: job !== undefined,
    files: checkpoint.files.map(({ path, size }) => ({ name: path, size })),
    tensors,
    records,
    metadata: inspection.metadata,
    problems: inspection.problems,
    findings: rankedFindings(inspection).map(({ kind, tensor, message }) => ({ kind, tensor, message })),
  };
}

/** A tensor that can no longer be read has no hash, and the reason joins the problems. */
async function hashesOf(inspection: Inspection, job: Job): Promise<Map<Entry, Hashes>> {
  const entries = inspection.entries.filter((entry) => entry.scanned && isWhole(entry));
  job.expect(sumOf(entries, ({ tensor }) => storedBytes(tensor) * (tensor.blocks ? 2 : 1)));
  const hashes = new Map<Entry, Hashes>();
  const note = (thrown: unknown): void => inspection.addProblem(toProblem(thrown, inspection.found.name));
  for (const entry of entriesInFileOrder(entries))
    await tensorHashes(entry.tensor, job).then((found) => hashes.set(entry, found), note);
  await inspection.fileSet.confirmUnchanged().catch((thrown: unknown) => {
    note(thrown);
    hashes.clear();
  });
  return hashes;
}

async function recordsReport(records: RecordSet, job: Job): Promise<CheckpointReport['records']> {
  const { count, multipart, bytes } = records.summary();
  job.expect(bytes);
  return { count, multipart, bytes, sha256: await sha256Of(recordRuns(records, 0, count), job) };
}

/** JSON has no NaN or infinity, and would write null for them. */
export function reportText(report: Report): string {
  const spelled = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify(report, spelled, 1)}\n`;
}
