import { sumOf } from '../../core/collections';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { CheckpointFile } from '../../core/model/file-layout';
import type { Metadata } from '../../core/model/metadata';
import type { Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { ModelFolder } from '../../models/folder';
import type { Quantization } from '../../models/quantization/weights';
import type { Check } from './checks';
import { doubtsAbout } from './doubts';
import { entriesOf, type Entries } from './entries';
import { isScannable, type Entry } from './entry';
import type { Discovery, Detected } from './discovery';
import { componentsOf, type Component } from './models';
import { identityOf, narrowedTo, withFiles, withSpill, type FileOrigin } from './origin';
import { Scans } from './scans';
import { withSlotNames } from './slot-names';
import { tensorProblems } from './tensor-problems';
import { causeOf } from './unrecognized';

type ListChecks = typeof import('./list-checks').checksOf;

/** A checkpoint whose indexes have been read. It never changes: all that depends on its values is derived from `scans`. */
export class OpenCheckpoint {
  readonly found: Detected;
  readonly origin: FileOrigin;
  /** As its reader gave it. */
  readonly contents: Checkpoint;
  readonly folder: ModelFolder;
  /** What its config or its metadata says that it should be. */
  readonly components: Component[];
  /** Of all the files that it is read from. */
  readonly paths: string[];
  readonly scans: Scans;
  /** What a scan has to verify besides the tensors. */
  readonly checks: Check[];
  /** Why some quantized weights cannot be computed. */
  readonly quantizationProblems: Problem[];
  readonly #listed: Entries;
  readonly #listedProblems: Problem[];
  #walked: Entries | undefined;
  #problems: { revision: number; list: Problem[] } | undefined;

  private constructor(
    found: Detected,
    origin: FileOrigin,
    contents: Checkpoint,
    folder: ModelFolder,
    components: Component[],
    quantization: Quantization,
    checksOf: ListChecks,
  ) {
    this.found = found;
    this.folder = folder;
    this.components = components;
    this.contents = contents;
    this.paths = [
      ...new Set([
        ...[...found.roots, ...contents.files, ...found.parts].map(({ path }) => path),
        ...folder.settingPaths,
      ]),
    ];
    this.origin = narrowedTo(origin, this.paths);
    // A walk through records is tied to the reader that made it, so it cannot be handed on.
    this.scans = contents.records
      ? new Scans()
      : origin.scans.of(`${found.format.id} ${found.name} ${identityOf(origin, this.paths)}`, contents.tensors.length);
    this.#listed = this.#entriesOf(contents.tensors, quantization);
    this.checks = checksOf(contents, this.#listed.entries, origin.fileSet.checksums, this.paths);
    this.quantizationProblems = quantization.problems;
    this.#listedProblems = [
      ...contents.problems,
      ...folder.problems,
      ...quantization.problems,
      ...doubtsAbout(contents, origin),
    ];
  }

  static async open(found: Detected, origin: FileOrigin, discovery: Discovery): Promise<OpenCheckpoint> {
    const checkpoint = await withFiles([origin], async () => {
      const listed = await withSlotNames(await found.open(), found, discovery.found, origin);
      const faults = listed.tensors.flatMap(({ slices }) => slices.flatMap(({ fault }) => fault ?? []));
      const causes = new Set([...listed.problems, ...faults].flatMap((one) => causeOf(one, found, discovery) ?? []));
      const contents = {
        ...listed,
        tensors: listed.tensors.map((tensor) => withSpill(tensor, origin)),
        problems: [...listed.problems, ...causes],
      };
      // Like the readers, these are loaded only when something is opened.
      const { quantizationOf } = await import('../../models/quantization/weights');
      const { checksOf } = await import('./list-checks');
      const folder = await ModelFolder.open(found, origin.fileSet);
      const quantization = await quantizationOf(contents.tensors, folder);
      return new OpenCheckpoint(
        found,
        origin,
        contents,
        folder,
        await componentsOf(contents, folder),
        quantization,
        checksOf,
      );
    }).finally(() => origin.fileSet.forgetHeads());
    await checkpoint.origin.confirmUnchanged();
    return checkpoint;
  }

  get entries(): Entry[] {
    return this.#current.entries;
  }

  get weights(): Entry[] {
    return this.#current.weights;
  }

  get all(): Entry[] {
    return this.#current.all;
  }

  get metadata(): Metadata {
    return { ...this.contents.metadata, ...this.scans.records?.metadata };
  }

  get files(): CheckpointFile[] {
    const { files, records } = this.contents;
    return files.map((file) => (file.path === records?.file ? { ...file, regions: this.scans.records?.damage } : file));
  }

  /** Errors first. */
  get problems(): Problem[] {
    const { problemRevision: revision, records, problems, unreachable } = this.scans;
    if (this.#problems?.revision !== revision) {
      const general = [
        ...this.#listedProblems,
        ...(records?.problems ?? []),
        ...this.#current.problems,
        ...problems.values(),
        ...unreachable.values(),
      ];
      const list = tensorProblems(this.all, general).sort((a, b) => a.severity.localeCompare(b.severity));
      this.#problems = { revision, list };
    }
    return this.#problems.list;
  }

  /** The last scan could not reach some file. */
  get isInterrupted(): boolean {
    return this.scans.unreachable.size > 0;
  }

  get recordsPending(): boolean {
    return this.contents.records !== undefined && !this.scans.records;
  }

  get pendingChecks(): Check[] {
    return this.checks.filter(({ key }) => !this.scans.verified.keys.has(key));
  }

  /** Nothing that can be read is left to scan. */
  get isScanned(): boolean {
    return (
      !this.recordsPending &&
      (this.scans.tensors.size === this.all.length || this.all.every((one) => one.scanned || !isScannable(one))) &&
      this.pendingChecks.length === 0
    );
  }

  /** What a scan downloads. */
  get remoteBytes(): number {
    const { platform } = this.origin;
    const refs = this.paths.flatMap((path) => this.origin.refOf(path) ?? []);
    const remote = new Set(refs.filter((ref) => platform.isRemote(ref)).map(({ path }) => path));
    if (remote.size === 0) return 0;
    // The parts of a quantized weight are read for their own figures, and again for the weight's.
    const again = this.all.slice(this.entries.length).flatMap(({ tensor }) => tensor.slices);
    // So is what a checksum covers together with other values.
    const covered = this.entries.flatMap(({ tensor }) => tensor.slices.filter(({ checksum }) => checksum));
    return (
      sumOf(this.contents.files, ({ path, size }) => (remote.has(path) ? size : 0)) +
      sumOf([...again, ...covered], ({ file, bytes }) => (remote.has(file) ? bytes : 0))
    );
  }

  /** A record file has no index, so its tensors are those that the walk found. */
  get #current(): Entries {
    const walked = this.scans.records?.tensors;
    if (!walked?.length) return this.#listed;
    return (this.#walked ??= this.#entriesOf(walked.map((tensor) => withSpill(tensor, this.origin))));
  }

  #entriesOf(tensors: Tensor[], quantization?: Quantization): Entries {
    const { found, origin, scans, contents } = this;
    const fileBytes = sumOf(contents.files, ({ size }) => size);
    return entriesOf(tensors, { name: found.name, fileBytes, origin, scans }, quantization);
  }
}
