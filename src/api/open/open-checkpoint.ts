import { sumOf } from '../../core/collections';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { CheckpointFile } from '../../core/model/file-layout';
import type { Metadata } from '../../core/model/metadata';
import type { Problem } from '../../core/model/problem';
import type { FeatureChoice } from '../../core/model/records';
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

/** What opening works out. */
interface Listing extends Pick<
  OpenCheckpoint,
  'found' | 'origin' | 'contents' | 'folder' | 'components' | 'paths' | 'scans' | 'checks' | 'quantizationProblems'
> {
  listed: Entries;
  problems: Problem[];
}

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
  readonly #listing: Listing;
  #walked: Entries | undefined;
  #problems: { revision: number; list: Problem[] } | undefined;

  private constructor(listing: Listing) {
    this.found = listing.found;
    this.origin = listing.origin;
    this.contents = listing.contents;
    this.folder = listing.folder;
    this.components = listing.components;
    this.paths = listing.paths;
    this.scans = listing.scans;
    this.checks = listing.checks;
    this.quantizationProblems = listing.quantizationProblems;
    this.#listing = listing;
  }

  static async open(
    found: Detected,
    origin: FileOrigin,
    discovery: Discovery,
    features?: FeatureChoice,
  ): Promise<OpenCheckpoint> {
    const checkpoint = await withFiles([origin], async () => {
      const listed = await withSlotNames(await found.open(), found, discovery.found, origin);
      if (features) listed.records?.choose(features);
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
      const components = await componentsOf(contents, folder);
      return new OpenCheckpoint(listingOf({ found, origin, contents, folder, components }, quantization, checksOf));
    }).finally(() => origin.fileSet.forgetHeads());
    await checkpoint.origin.confirmUnchanged();
    return checkpoint;
  }

  /** The same stored tensors and scans, described by other side files and with other `weights` made of them. */
  seenAs(folder: ModelFolder, components: Component[], weights?: Entry[]): OpenCheckpoint {
    const listed = { ...this.#current, ...(weights && { entries: weights, weights }) };
    const seen = new OpenCheckpoint({ ...this.#listing, folder, components, listed });
    seen.#walked = this.#walked && listed;
    return seen;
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
    const damage = this.scans.records?.damage;
    return this.contents.files.map((file) =>
      damage?.has(file.path) ? { ...file, regions: damage.get(file.path) } : file,
    );
  }

  /** Errors first. */
  get problems(): Problem[] {
    const { problemRevision: revision, records, problems, unreachable } = this.scans;
    if (this.#problems?.revision !== revision) {
      const general = [
        ...this.#listing.problems,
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
      (this.scans.scanned === this.all.length || this.all.every((one) => one.scanned || !isScannable(one))) &&
      this.pendingChecks.length === 0
    );
  }

  /** What a scan downloads. */
  get remoteBytes(): number {
    const { platform } = this.origin;
    const refs = this.paths.flatMap((path) => this.origin.refOf(path) ?? []);
    const remote = new Set(refs.filter((ref) => platform.isRemote(ref)).map(({ path }) => path));
    if (remote.size === 0) return 0;
    // The parts of a quantized weight are read for their own stats, and again for the weight's.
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
    if (!walked?.length) return this.#listing.listed;
    return (this.#walked ??= entriesIn(
      this,
      walked.map((tensor) => withSpill(tensor, this.origin)),
    ));
  }
}

function entriesIn(
  { found, origin, scans, contents }: Pick<Listing, 'found' | 'origin' | 'scans' | 'contents'>,
  tensors: Tensor[],
  quantization?: Quantization,
): Entries {
  const fileBytes = sumOf(contents.files, ({ size }) => size);
  return entriesOf(tensors, { name: found.name, fileBytes, origin, scans }, quantization);
}

function listingOf(
  opened: Pick<Listing, 'found' | 'origin' | 'contents' | 'folder' | 'components'>,
  quantization: Quantization,
  checksOf: ListChecks,
): Listing {
  const { found, origin, contents, folder } = opened;
  const own = [...found.roots, ...contents.files, ...found.parts].map(({ path }) => path);
  const paths = [...new Set([...own, ...folder.settingPaths])];
  // A walk through records is tied to the reader that made it, so it cannot be handed on.
  const scans = contents.records
    ? new Scans()
    : origin.scans.of(`${found.format.id} ${found.name} ${identityOf(origin, paths)}`, contents.tensors.length);
  const narrowed = { ...opened, origin: narrowedTo(origin, paths), paths, scans };
  const listed = entriesIn(narrowed, contents.tensors, quantization);
  return {
    ...narrowed,
    listed,
    checks: checksOf(contents, listed.entries, origin.fileSet.checksums, paths),
    quantizationProblems: quantization.problems,
    problems: [...contents.problems, ...folder.problems, ...quantization.problems, ...doubtsAbout(contents, origin)],
  };
}
