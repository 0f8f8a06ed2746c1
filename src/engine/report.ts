import { createSHA256 } from 'hash-wasm';
import type { Stats } from '../analysis/summary';
import { volume, type Box, type Shape } from '../core/box';
import { sumOf } from '../core/collections';
import { canonicalBytes, countElements, type Elements } from '../core/elements';
import type { Job } from '../core/job';
import { typeName, type Metadata, type Tensor } from '../core/model';
import type { Problem } from '../core/problem';
import { streamRowMajor } from '../core/read-tensor';
import type { RecordSet } from '../core/records';
import { entriesInFileOrder, isWhole, type Entry, type Inspection } from './inspection';
import type { Library } from './library';
import { storedBytes } from './scan-tensor';

/** The fields are a public interface: see docs/automation.md. */
export interface Report {
  reportVersion: 1;
  checkpoints: CheckpointReport[];
  problems: Problem[];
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
  findings: never[];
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

let sharedHasher: ReturnType<typeof createSHA256> | undefined;

/** `cost` turns a run of elements into the job's progress. */
async function sha256(runs: AsyncIterable<Elements>, job: Job, cost: (run: Elements) => number): Promise<string> {
  // Taken while in use, so that two jobs never share it.
  const pending = sharedHasher ?? createSHA256();
  sharedHasher = undefined;
  const hasher = (await pending).init();
  for await (const run of runs) {
    for (const bytes of canonicalBytes(run)) hasher.update(bytes);
    await job.step(cost(run));
  }
  sharedHasher = pending;
  return hasher.digest('hex');
}

async function tensorHashes(tensor: Tensor, job: Job): Promise<Hashes> {
  const bytesAnElement = storedBytes(tensor) / (volume(tensor.shape) || 1);
  const values = await sha256(streamRowMajor(tensor), job, (run) => countElements(tensor.dtype, run) * bytesAnElement);
  if (!tensor.blocks) return { sha256: values };
  return { sha256: await sha256(tensor.blocks(), job, ({ length }) => length), dequantizedSha256: values };
}

/** The checkpoint on screen in full. The drop's others are listed, with nothing that would need a pass over them. */
export async function reportOf(library: Library, shown: Inspection | undefined, job: Job): Promise<Report> {
  const checkpoints = shown ? [await checkpointReport(shown, job)] : [];
  for (const [index, found] of library.discovery.found.entries()) {
    const other = found === shown?.found ? undefined : await library.inspect(index);
    if (other) checkpoints.push(await checkpointReport(other));
    await job.step();
  }
  return { reportVersion: 1, checkpoints, problems: library.problems };
}

/** Without a job, no values are read. */
async function checkpointReport(inspection: Inspection, job?: Job): Promise<CheckpointReport> {
  const { found, entries, checkpoint } = inspection;
  const trusted = (entry: Entry): boolean => entry.scanned && isWhole(entry);
  const hashes = job && (await hashesOf(entries.filter(trusted), job));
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
    records:
      job && checkpoint.records && !inspection.recordsPending
        ? await recordsReport(checkpoint.records, job)
        : undefined,
    metadata: inspection.metadata,
    problems: inspection.problems,
    findings: [],
  };
}

async function hashesOf(entries: Entry[], job: Job): Promise<Map<Entry, Hashes>> {
  job.expect(sumOf(entries, ({ tensor }) => storedBytes(tensor) * (tensor.blocks ? 2 : 1)));
  const hashes = new Map<Entry, Hashes>();
  for (const entry of entriesInFileOrder(entries)) hashes.set(entry, await tensorHashes(entry.tensor, job));
  return hashes;
}

async function recordsReport(records: RecordSet, job: Job): Promise<CheckpointReport['records']> {
  const { count, multipart, bytes } = records.summary();
  job.expect(bytes);
  const cost = (batch: Elements): number => (Array.isArray(batch) ? sumOf(batch, ({ length }) => length) : 0);
  return { count, multipart, bytes, sha256: await sha256(records.payloads(0, count), job, cost) };
}

/** JSON has no NaN or infinity, and would write null for them. */
export function reportText(report: Report): string {
  const spelled = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify(report, spelled, 1)}\n`;
}
