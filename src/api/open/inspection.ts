import { coverageOf, type Coverage } from '../../analysis/coverage';
import { FINDING_KINDS, findingsOf, type Finding } from '../../analysis/findings/findings';
import { holeFindings } from '../../analysis/findings/holes';
import { impossibleFindings } from '../../analysis/findings/impossible';
import { lineFindings } from '../../analysis/findings/lines';
import type { Summary } from '../../analysis/statistics/summary';
import { Mutex } from '../../core/io/concurrently';
import { sameShape, volume } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import { checkLimit, ValueAllowance } from '../../core/model/limits';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { CheckpointFile } from '../../core/model/file-layout';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import { ProblemError, toProblem, warning, type Problem } from '../../core/model/problem';
import type { RecordDiscoveries } from '../../core/model/records';
import { ModelFolder } from '../../models/folder';
import type { Quantization } from '../../models/quantization/weights';
import { withPlaceholderRoles } from '../../models/roles';
import type { Check } from './checks';
import { doubtsAbout } from './doubts';
import { isScannable, isWhole, type Entry } from './entry';
import type { Found } from './found';
import type { DatasetCheck } from '../records/dataset-check';
import type { TensorScan } from '../scan/scan-tensor';
import { narrowedTo, withFiles, withSpill, type FileOrigin } from './origin';
import { tensorProblems } from './tensor-problems';

const WHOLE: Coverage = { gaps: [], overlaps: [] };

/** Only readable slices are ever walked. */
function isAffordable({ dtype, slices, chunkShape }: Tensor, allowance: ValueAllowance): boolean {
  let values = 0;
  let bytes = 0;
  for (const slice of slices) {
    if (slice.fault || dtype === 'opaque') continue;
    values += volume(slice.size);
    bytes += slice.bytes;
  }
  return allowance.take(values, bytes, chunkShape !== undefined);
}

function ownFindings(entry: Entry, summary: Summary, { oddLines, holes }: TensorScan): Finding[] {
  const findings = [
    ...findingsOf(entry.tensor, summary, isWhole(entry)),
    ...impossibleFindings(entry.tensor, summary.stats),
    ...holeFindings(entry.tensor, summary.stats, isWhole(entry) ? holes : []),
  ].sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
  // A row that could not be read has no sum, and would pass for zeros.
  return oddLines && isWhole(entry)
    ? [...findings, ...lineFindings(entry.tensor, summary.stats, oddLines, findings)]
    : findings;
}

/** An open checkpoint, with all that scanning it has added. */
export class Inspection {
  readonly found: Found;
  readonly origin: FileOrigin;
  readonly checkpoint: Checkpoint;
  readonly folder: ModelFolder;
  /** Of all the files that it is read from. */
  readonly paths: string[];
  /** The stored tensors. */
  readonly entries: Entry[] = [];
  /** What the model computes with: the stored tensors, but with each quantized weight in the place of its parts. */
  weights: Entry[] = this.entries;
  /** By id: the stored tensors, and then the weights that are computed from them. */
  readonly all: Entry[] = [];
  /** Why some quantized weights cannot be computed. */
  readonly quantizationProblems: Problem[];
  /** Rises with every change, so that what was derived from the entries can tell that it is stale. */
  revision = 0;
  /** What a scan has yet to check, besides the tensors. */
  readonly pendingChecks = new Set<Check>();
  duplicatesSought = false;
  /** Absent until it is asked for, as it reads every record. */
  datasetCheck: DatasetCheck | undefined;
  /** A cancelled scan runs on to its next step, and two walks at once would count records twice. */
  readonly scanning = new Mutex();
  #discoveries: RecordDiscoveries | undefined;
  readonly #names = new Map<string, number>();
  readonly #ownProblems: Problem[] = [];
  /** Files that could not be reached for now. What is in them is not damaged, only not yet read. */
  readonly #outages = new Map<string | undefined, Problem>();
  #problems: Problem[] | undefined;

  private constructor(
    found: Found,
    origin: FileOrigin,
    checkpoint: Checkpoint,
    folder: ModelFolder,
    quantization: Quantization,
  ) {
    this.found = found;
    this.folder = folder;
    this.paths = [
      ...new Set([
        ...[...found.roots, ...checkpoint.files, ...found.parts].map(({ path }) => path),
        ...folder.settingPaths,
      ]),
    ];
    this.origin = narrowedTo(origin, this.paths);
    this.checkpoint = checkpoint;
    this.#addTensors(checkpoint.tensors);
    this.#addWeights(quantization);
    this.quantizationProblems = quantization.problems;
    this.#ownProblems.push(...doubtsAbout(checkpoint, origin));
  }

  static async open(found: Found, origin: FileOrigin): Promise<Inspection> {
    const inspection = await withFiles([origin], async () => {
      const listed = await found.open();
      const checkpoint = { ...listed, tensors: listed.tensors.map((tensor) => withSpill(tensor, origin)) };
      // Like the readers, the schemes are loaded only when something is opened.
      const { quantizationOf } = await import('../../models/quantization/weights');
      const folder = await ModelFolder.open(found, origin.fileSet);
      return new Inspection(found, origin, checkpoint, folder, await quantizationOf(checkpoint.tensors, folder));
    }).finally(() => origin.fileSet.forgetHeads());
    const { checksOf } = await import('./list-checks');
    for (const check of checksOf(inspection.checkpoint, inspection.entries, origin.fileSet.all, inspection.paths))
      inspection.pendingChecks.add(check);
    await inspection.origin.confirmUnchanged();
    return inspection;
  }

  get isInterrupted(): boolean {
    return this.#outages.size > 0;
  }

  /** Throws what stopped the last scan, if a file could not be reached. */
  throwIfInterrupted(): void {
    const [cause, ...others] = this.#outages.values();
    if (cause) throw new ProblemError(cause, others);
  }

  isUnreachable({ tensor }: Entry): boolean {
    return this.isInterrupted && tensor.slices.some(({ file }) => this.#outages.has(file));
  }

  /** Gives the files that could not be reached another try. */
  forgetOutages(): void {
    this.origin.fileSet.refresh(this.paths);
    this.#outages.clear();
    this.#problems = undefined;
  }

  /** Adds a problem if one of its files is no longer the one that was opened. */
  async lookForChanges(): Promise<void> {
    this.origin.fileSet.refresh(this.paths);
    await this.origin
      .confirmUnchanged()
      .catch((thrown: unknown) => this.addProblem(toProblem(thrown, this.found.name)));
  }

  /** Nothing that can be read is left to scan. */
  get isScanned(): boolean {
    return (
      !this.recordsPending &&
      this.pendingChecks.size === 0 &&
      this.all.every((entry) => entry.scanned || !isScannable(entry))
    );
  }

  /** What a scan downloads. */
  get remoteBytes(): number {
    const { platform, refs } = this.origin;
    const remote = new Set(refs.filter((ref) => platform.isRemote(ref)).map(({ path }) => path));
    // The parts of a quantized weight are read for their own figures, and again for the weight's.
    const again = this.all.slice(this.entries.length).flatMap(({ tensor }) => tensor.slices);
    // So is what a checksum covers together with other values.
    const covered = this.entries.flatMap(({ tensor }) => tensor.slices.filter(({ checksum }) => checksum));
    return (
      sumOf(this.checkpoint.files, ({ path, size }) => (remote.has(path) ? size : 0)) +
      sumOf([...again, ...covered], ({ file, bytes }) => (remote.has(file) ? bytes : 0))
    );
  }

  get recordsPending(): boolean {
    return this.checkpoint.records !== undefined && !this.#discoveries;
  }

  get metadata(): Metadata {
    return { ...this.checkpoint.metadata, ...this.#discoveries?.metadata };
  }

  get files(): CheckpointFile[] {
    const { files, records } = this.checkpoint;
    return files.map((file) => (file.path === records?.file ? { ...file, regions: this.#discoveries?.damage } : file));
  }

  /** Errors first. */
  get problems(): Problem[] {
    if (!this.#problems) {
      const general = [
        ...this.checkpoint.problems,
        ...this.folder.problems,
        ...this.quantizationProblems,
        ...(this.#discoveries?.problems ?? []),
        ...this.#ownProblems,
        ...this.#outages.values(),
      ];
      this.#problems = tensorProblems(this.all, general).sort((a, b) => a.severity.localeCompare(b.severity));
    }
    return this.#problems;
  }

  addProblem(problem: Problem): void {
    if (problem.code === 'unreachable') this.#outages.set(problem.file, problem);
    else if (!this.#ownProblems.some(({ message }) => message === problem.message)) this.#ownProblems.push(problem);
    this.#problems = undefined;
  }

  addDiscoveries(discoveries: RecordDiscoveries): void {
    this.#discoveries = discoveries;
    this.#addTensors(discoveries.tensors.map((tensor) => withSpill(tensor, this.origin)));
  }

  /** Throws, and leaves the entry to be scanned again, if a file could not be reached. */
  addScan(entry: Entry, scan: TensorScan): void {
    const { summary, faults: met, bytes, checked, nulEnded } = scan;
    const faults = met.filter(([index]) => !entry.tensor.slices[index].fault);
    const outage = faults.find(([, { code }]) => code === 'unreachable');
    if (outage) throw new ProblemError(outage[1]);
    if (bytes) {
      const measured = entry.tensor.slices.map((slice, index) => ({ ...slice, bytes: bytes[index] }));
      entry.tensor = { ...entry.tensor, slices: measured };
    }
    const slices = faults.length > 0 ? [...entry.tensor.slices] : entry.tensor.slices;
    for (const [index, fault] of faults) {
      const slice = slices[index];
      slices[index] = { ...unreadableSlice(slice, slice.file, slice.bytes, fault), offset: slice.offset };
      entry.tensor = { ...entry.tensor, slices };
      this.#problems = undefined;
    }
    Object.assign(entry, { scanned: true, checked: isWhole(entry) && (entry.checked || checked), nulEnded });
    entry.soundScan = isWhole(entry) ? scan : undefined;
    entry.summary = isWhole(entry) || (summary?.stats.count && !entry.recipe) ? summary : undefined;
    if (entry.partOf) entry.findings = [];
    // A checksum is checked only as the part itself is read.
    if (typeof entry.partOf === 'object' && faults.length > 0) {
      entry.partOf.findings = undefined;
      this.addScan(entry.partOf, { faults: [[0, faults[0][1]]] });
    }
    entry.findings ??= entry.summary && ownFindings(entry, entry.summary, scan);
    this.revision++;
  }

  #addTensors(tensors: Tensor[]): void {
    checkLimit('tensors', tensors.length, this.found.name);
    checkLimit(
      'slices',
      sumOf(tensors, ({ slices }) => slices.length),
      this.found.name,
    );
    const allowance = new ValueAllowance(sumOf(this.checkpoint.files, ({ size }) => size));
    for (const listed of withPlaceholderRoles(tensors)) {
      const tensor = this.#uniquelyNamed(isAffordable(listed, allowance) ? listed : { ...listed, oversized: true });
      const { shape, slices } = tensor;
      // The slices of a grid always tile it.
      const isTiled = tensor.chunkShape || (slices.length === 1 && sameShape(slices[0].size, shape));
      const coverage = isTiled ? WHOLE : coverageOf(shape, slices, `Tensor "${tensor.name}"`);
      const entry = { id: this.all.length, tensor, coverage, scanned: false };
      this.entries.push(entry);
      this.all.push(entry);
    }
    this.#problems = undefined;
    this.revision++;
  }

  #addWeights({ weights, undecoded }: Quantization): void {
    if (weights.length + undecoded.size === 0) return;
    const positions = new Map(this.checkpoint.tensors.map((tensor, index) => [tensor, index]));
    const entriesOf = (tensors: Tensor[]): Entry[] =>
      tensors.map((tensor) => this.entries[positions.get(tensor) ?? -1]);
    for (const entry of entriesOf([...undecoded])) {
      entry.partOf = 'undecoded';
      entry.tensor = { ...entry.tensor, role: 'bookkeeping' };
    }
    for (const { tensor, scheme, parts: stored } of weights) {
      const parts = entriesOf(stored);
      const oversized = parts.some((part) => part.tensor.oversized) || undefined;
      const weight = {
        id: this.all.length,
        tensor: withSpill({ ...tensor, oversized }, this.origin),
        coverage: WHOLE,
        scanned: false,
        recipe: { scheme, parts },
      };
      for (const part of parts) part.partOf = weight;
      this.all.push(weight);
    }
    this.weights = [...new Set(this.entries.map((entry) => (typeof entry.partOf === 'object' ? entry.partOf : entry)))];
  }

  #uniquelyNamed(tensor: Tensor): Tensor {
    let uses = this.#names.get(tensor.name);
    if (uses === undefined) {
      this.#names.set(tensor.name, 1);
      return tensor;
    }
    let name = tensor.name;
    while (this.#names.has(name)) name = `${tensor.name} (${++uses})`;
    this.#names.set(name, 1).set(tensor.name, uses);
    const message = `${this.found.name} has more than one tensor named "${tensor.name}". A later one is listed as "${name}".`;
    this.#ownProblems.push(warning('duplicate-name', message, { tensor: name }));
    return { ...tensor, name };
  }
}
