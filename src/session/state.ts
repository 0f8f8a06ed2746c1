import { keepResult } from '../api/check/check';
import type { Reference } from '../api/check/check-all';
import type { Part } from '../api/check/part';
import { scopeOf, type Scope } from '../api/check/scope';
import type { Discovery } from '../api/open/discovery';
import type { HashedSide } from '../api/compare/by-hashes';
import type { SavedReport } from '../api/report/saved';
import type { Report } from '../api/report/schema';
import type { Comparison } from '../api/compare/comparison';
import type { Pair } from '../api/compare/pair';
import type { Conversion } from '../api/convert/convert';
import type { Like } from '../api/layouts/like';
import type { Adapted } from '../api/lora/adapter';
import type { Catalog } from '../api/open/catalog';
import type { Entry } from '../api/open/entry';
import type { OpenCheckpoint } from '../api/open/open-checkpoint';
import { open } from '../api/open/open';
import { withFiles, withUnchangedFiles } from '../api/open/origin';
import type { History } from '../api/history/history';
import type { Track } from '../api/open/runs';
import { entryOf } from '../core/collections';
import type { Job } from '../core/io/job';
import type { MetadataValue } from '../core/model/metadata';
import { isError, ProblemError } from '../core/model/problem';
import type { FileRef } from '../platform/file-ref';
import type { Platform } from '../platform/platform';
import type { ComparisonOverview } from './views/comparison';
import { TensorTable } from './views/table/tensor-table';

export function need<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`There is no ${what}`);
  return value;
}

/** What one page is looking at: a drop, the checkpoint of it that is on screen, and any that it is compared with. */
export class SessionState {
  readonly platform: Platform;
  /** Absent until something is opened. */
  opened: Catalog | undefined;
  shown: { checkpoint: OpenCheckpoint; table: TensorTable } | undefined;
  /** Rises each time the files are listed anew. */
  listings = 0;
  comparison: Comparison | undefined;
  /** Set with the first comparison, so that the empty page need not load its code. */
  describeComparison: ((comparison: Comparison) => ComparisonOverview) | undefined;
  /** A report that was opened in place of a checkpoint. */
  saved: SavedReport | undefined;
  /** In place of `comparison`, where a side is a saved report. The next scan gives its `report`. */
  byHashes: { sides: HashedSide[]; serial: number; report?: Report } | undefined;
  /** The checkpoint on screen is one of the two. */
  adapted: Adapted | undefined;
  /** The other models that a conversion may take from or a probe may run, each with its title. */
  others: {
    fill?: OpenCheckpoint;
    probe?: OpenCheckpoint;
    like?: Like & { title: string };
    average: OpenCheckpoint[];
  } = { average: [] };
  lastConversion: Conversion | undefined;
  lastProbe: Report['probe'];
  /** By track. They survive a move to another step. */
  readonly histories = new Map<string, History>();
  /** What the user has asked to be checked, and the result of comparing the files with a reference. */
  checking: { everything?: boolean; against?: Reference; compared?: Part } = {};
  #scope: { of: Discovery; scope: Scope } | undefined;
  #sideFiles = new Map<string, Promise<MetadataValue>>();

  constructor(platform: Platform) {
    this.platform = platform;
  }

  get catalog(): Catalog {
    return need(this.opened, 'open file');
  }

  get checkpoint(): OpenCheckpoint {
    return need(this.shown, 'open checkpoint').checkpoint;
  }

  get table(): TensorTable {
    return need(this.shown, 'open checkpoint').table;
  }

  /** The checkpoint on screen, and then the one that it is compared with. One that is compared with itself comes once. */
  get sides(): OpenCheckpoint[] {
    return [...new Set([this.shown?.checkpoint, this.comparison?.b])].filter((side) => side !== undefined);
  }

  /** What the verdict covers. */
  get scope(): Scope {
    const { catalog } = this;
    if (this.#scope?.of !== catalog.discovery) this.#scope = { of: catalog.discovery, scope: scopeOf(catalog) };
    return this.#scope.scope;
  }

  /** Of the run that is on screen. */
  get track(): Track | undefined {
    const { opened, shown } = this;
    return shown && opened?.trackFor(opened.discovery.found.indexOf(shown.checkpoint.found));
  }

  show(catalog: Catalog, checkpoint: OpenCheckpoint | undefined): void {
    const left = this.shown?.checkpoint;
    if (left && catalog === this.opened && left.problems.some(isError)) keepResult(catalog, left);
    this.checking = catalog === this.opened ? { compared: this.checking.compared } : {};
    this.opened = catalog;
    this.shown = checkpoint && { checkpoint, table: new TensorTable(checkpoint) };
    this.comparison = this.saved = this.byHashes = undefined;
    this.adapted = this.lastProbe = undefined;
    this.others = { average: [] };
    this.#sideFiles = new Map();
  }

  /** Another of this drop's checkpoints, or the first among other files. */
  async openSecond(second: FileRef[] | number, job: Job): Promise<OpenCheckpoint> {
    if (typeof second === 'number')
      return this.catalog.discovery.found[second] === this.shown?.checkpoint.found
        ? this.checkpoint
        : this.catalog.require(second);
    return this.firstIn(await open(this.platform, second, job));
  }

  async firstIn(catalog: Catalog): Promise<OpenCheckpoint> {
    const checkpoint = await catalog.openFirst();
    if (!checkpoint) throw new ProblemError(catalog.problems[0]);
    return checkpoint;
  }

  /** Kept while the checkpoint is on screen, as a vocabulary takes long to parse. */
  sideFile(name: string): Promise<MetadataValue> {
    const { folder, origin } = this.checkpoint;
    return entryOf(this.#sideFiles, name, () => withFiles([origin], () => folder.read(name)));
  }

  entry(tensor: number): Entry {
    return need(this.checkpoint.all.at(tensor), 'such tensor');
  }

  pair(pair: number): Pair {
    return need(this.comparison?.pairs.at(pair), 'such pair');
  }

  /** Runs a view's reads, and withholds its result if a file changed meanwhile. */
  reading<Result>(work: () => Promise<Result>): Promise<Result> {
    return withUnchangedFiles([this.checkpoint.origin, ...(this.comparison ? [this.comparison.b.origin] : [])], work);
  }
}
