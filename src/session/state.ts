import type { Replace } from '../convert/request';
import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import { ProblemError } from '../core/model/problem';
import { Comparison } from '../api/compare/comparison';
import type { Alignment } from '../api/compare/pairing';
import { findDuplicates } from '../api/scan/duplicates';
import { isScannable } from '../api/open/entry';
import type { Inspection } from '../api/open/inspection';
import { Catalog } from '../api/open/catalog';
import type { CheckpointId, Platform } from '../platform/platform';
import { scan, type Helpers, type Partners } from '../api/scan/scan';
import { TensorTable } from './views/tensor-table';

export function need<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`There is no ${what}`);
  return value;
}

/** What is open: one drop, the checkpoint of it that is on screen, and any that it is being compared with. */
export class Desk<Handle, Target> {
  readonly catalog: Catalog;
  shown: { inspection: Inspection; table: TensorTable } | undefined;
  comparison: Comparison | undefined;
  readonly #platform: Platform<Handle, Target>;
  /** What each catalog was opened from, so that a helper thread can open the same. */
  readonly #handles = new WeakMap<Catalog, Handle[]>();
  #scanning: Promise<unknown> = Promise.resolve();
  #readers = 0;

  private constructor(platform: Platform<Handle, Target>, catalog: Catalog, handles: Handle[]) {
    this.#platform = platform;
    this.catalog = catalog;
    this.#handles.set(catalog, handles);
  }

  static async open<Handle, Target>(
    platform: Platform<Handle, Target>,
    handles: Handle[],
    job: Job,
  ): Promise<Desk<Handle, Target>> {
    const desk = new Desk(
      platform,
      await Catalog.open(
        handles.map((handle) => platform.openFile(handle)),
        job,
      ),
      handles,
    );
    desk.#show(await desk.catalog.inspectFirst());
    return desk;
  }

  get inspection(): Inspection {
    return need(this.shown, 'open checkpoint').inspection;
  }

  get remoteBytes(): number {
    return this.shown ? this.#remoteBytesOf(this.inspection, this.catalog) : 0;
  }

  /** About how much the next scan would fetch. A comparison reads both sides once more. */
  get scanDownload(): number {
    const { inspection, comparison } = this;
    const sides: [Inspection, Catalog][] = [[inspection, this.catalog]];
    if (comparison) sides.push([comparison.b, comparison.catalogOfB]);
    return sumOf(sides, ([side, catalog]) => {
      const unscanned = side.recordsPending || side.entries.some((entry) => !entry.scanned && isScannable(entry));
      const passes = Number(unscanned) + Number((comparison?.pendingBytes ?? 0) > 0);
      return passes * this.#remoteBytesOf(side, catalog);
    });
  }

  readonly replace: Replace = (names, pattern, replacement) =>
    this.#platform.applyPattern({ names, pattern, replacement, flags: 'g' });

  async choose(choice: number): Promise<void> {
    this.#show(await this.#inspect(choice));
  }

  /** `second` is other files, or another of this drop's checkpoints. */
  async compareWith(second: Handle[] | number, job: Job): Promise<void> {
    if (typeof second === 'number') return this.#compare(await this.#inspect(second), this.catalog, { by: 'name' });
    const catalog = await Catalog.open(
      second.map((handle) => this.#platform.openFile(handle)),
      job,
    );
    const inspection = await catalog.inspectFirst();
    if (!inspection) throw new ProblemError(catalog.problems[0]);
    this.#handles.set(catalog, second);
    return this.#compare(inspection, catalog, { by: 'name' });
  }

  align(alignment: Alignment): Promise<void> {
    const { b, catalogOfB } = need(this.comparison, 'comparison');
    return this.#compare(b, catalogOfB, alignment);
  }

  /** Does whatever is not yet done, so a cancelled scan can be taken up again. */
  scan(job: Job): Promise<void> {
    const { inspection, comparison } = this;
    // A cancelled scan runs on to its next step, and two walks at once would count records twice.
    const scanning = this.#scanning.then(async () => {
      job.expect(comparison?.pendingBytes ?? 0);
      await this.#scanOne(inspection, this.catalog, job);
      if (!comparison) return;
      await this.#scanOne(comparison.b, comparison.catalogOfB, job, comparison.partners);
      await comparison.compare(this.replace, job);
    });
    this.#scanning = scanning.catch(() => {});
    return this.keepingStreams(() => scanning);
  }

  /** Runs work that reads files, and withholds its result if one of them changed meanwhile. */
  reading<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.keepingStreams(async () => {
      const result = await work();
      await Promise.all(this.#catalogs.map(({ fileSet }) => fileSet.confirmUnchanged()));
      return result;
    });
  }

  /** Runs work that reads files, and sees to changes for itself. */
  async keepingStreams<Result>(work: () => Promise<Result>): Promise<Result> {
    const catalogs = this.#catalogs;
    this.#readers++;
    try {
      return await work();
    } finally {
      const resting = catalogs.filter((catalog) => this.#readers === 1 || !this.#catalogs.includes(catalog));
      this.#readers--;
      await Promise.all(resting.map(({ fileSet }) => fileSet.rest()));
    }
  }

  get #catalogs(): Catalog[] {
    return [...new Set([this.catalog, this.comparison?.catalogOfB ?? this.catalog])];
  }

  #remoteBytesOf({ checkpoint }: Inspection, catalog: Catalog): number {
    const remote = new Set(this.#handles.get(catalog)?.map((handle) => this.#platform.network?.remotePath(handle)));
    return sumOf(checkpoint.files, ({ path, size }) => (remote.has(path) ? size : 0));
  }

  async #scanOne(inspection: Inspection, catalog: Catalog, job: Job, partners?: Partners): Promise<void> {
    const ids = [this.#idOf(inspection, catalog), ...(partners ? [this.#idOf(partners.inspection, this.catalog)] : [])];
    const start: Helpers['start'] = (onWork) => this.#platform.startHelper(ids, onWork);
    await scan(inspection, { max: this.#platform.helpers, start }, job, partners);
    await findDuplicates(inspection, job);
  }

  #idOf({ found }: Inspection, catalog: Catalog): CheckpointId<Handle> {
    return { handles: this.#handles.get(catalog) ?? [], name: found.name, format: found.format.id };
  }

  async #compare(b: Inspection, catalogOfB: Catalog, alignment: Alignment): Promise<void> {
    const comparison = new Comparison(this.inspection, b, catalogOfB, alignment);
    await comparison.pair(this.replace);
    this.comparison = comparison;
  }

  async #inspect(choice: number): Promise<Inspection> {
    const inspection = await this.catalog.inspect(choice);
    if (!inspection) throw new ProblemError(need(this.catalog.failure(choice), 'such checkpoint'));
    return inspection;
  }

  #show(inspection: Inspection | undefined): void {
    this.comparison = undefined;
    this.shown = inspection && {
      inspection,
      table: new TensorTable(inspection, (request) => this.#platform.applyPattern(request)),
    };
  }
}
