import type { Replace } from '../convert/request';
import { sumOf } from '../core/collections';
import type { Job } from '../core/job';
import { ProblemError } from '../core/problem';
import { Comparison } from './comparison/comparison';
import type { Alignment } from './comparison/pairing';
import { findDuplicates } from './duplicates';
import { isScannable, type Inspection } from './inspection';
import { Library } from './library';
import type { CheckpointId, Platform } from './platform';
import { scan, type Helpers, type Partners } from './scan';
import { TensorTable } from './table/tensor-table';

export function need<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`There is no ${what}`);
  return value;
}

/** What is open: one drop, the checkpoint of it that is on screen, and any that it is being compared with. */
export class Desk<Handle, Target> {
  readonly library: Library;
  shown: { inspection: Inspection; table: TensorTable } | undefined;
  comparison: Comparison | undefined;
  readonly #platform: Platform<Handle, Target>;
  /** What each library was opened from, so that a helper thread can open the same. */
  readonly #handles = new WeakMap<Library, Handle[]>();
  #scanning: Promise<unknown> = Promise.resolve();
  #readers = 0;

  private constructor(platform: Platform<Handle, Target>, library: Library, handles: Handle[]) {
    this.#platform = platform;
    this.library = library;
    this.#handles.set(library, handles);
  }

  static async open<Handle, Target>(
    platform: Platform<Handle, Target>,
    handles: Handle[],
    job: Job,
  ): Promise<Desk<Handle, Target>> {
    const desk = new Desk(
      platform,
      await Library.open(
        handles.map((handle) => platform.openFile(handle)),
        job,
      ),
      handles,
    );
    desk.#show(await desk.library.inspectFirst());
    return desk;
  }

  get inspection(): Inspection {
    return need(this.shown, 'open checkpoint').inspection;
  }

  get remoteBytes(): number {
    return this.shown ? this.#remoteBytesOf(this.inspection, this.library) : 0;
  }

  /** About how much the next scan would fetch. A comparison reads both sides once more. */
  get scanDownload(): number {
    const { inspection, comparison } = this;
    const sides: [Inspection, Library][] = [[inspection, this.library]];
    if (comparison) sides.push([comparison.b, comparison.libraryOfB]);
    return sumOf(sides, ([side, library]) => {
      const unscanned = side.recordsPending || side.entries.some((entry) => !entry.scanned && isScannable(entry));
      const passes = Number(unscanned) + Number((comparison?.pendingBytes ?? 0) > 0);
      return passes * this.#remoteBytesOf(side, library);
    });
  }

  readonly replace: Replace = (names, pattern, replacement) =>
    this.#platform.applyPattern({ names, pattern, replacement, flags: 'g' });

  async choose(choice: number): Promise<void> {
    this.#show(await this.#inspect(choice));
  }

  /** `second` is other files, or another of this drop's checkpoints. */
  async compareWith(second: Handle[] | number, job: Job): Promise<void> {
    if (typeof second === 'number') return this.#compare(await this.#inspect(second), this.library, { by: 'name' });
    const library = await Library.open(
      second.map((handle) => this.#platform.openFile(handle)),
      job,
    );
    const inspection = await library.inspectFirst();
    if (!inspection) throw new ProblemError(library.problems[0]);
    this.#handles.set(library, second);
    return this.#compare(inspection, library, { by: 'name' });
  }

  align(alignment: Alignment): Promise<void> {
    const { b, libraryOfB } = need(this.comparison, 'comparison');
    return this.#compare(b, libraryOfB, alignment);
  }

  /** Does whatever is not yet done, so a cancelled scan can be taken up again. */
  scan(job: Job): Promise<void> {
    const { inspection, comparison } = this;
    // A cancelled scan runs on to its next step, and two walks at once would count records twice.
    const scanning = this.#scanning.then(async () => {
      job.expect(comparison?.pendingBytes ?? 0);
      await this.#scanOne(inspection, this.library, job);
      if (!comparison) return;
      await this.#scanOne(comparison.b, comparison.libraryOfB, job, comparison.partners);
      await comparison.compare(this.replace, job);
    });
    this.#scanning = scanning.catch(() => {});
    return this.keepingStreams(() => scanning);
  }

  /** Runs work that reads files, and withholds its result if one of them changed meanwhile. */
  reading<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.keepingStreams(async () => {
      const result = await work();
      await Promise.all(this.#libraries.map(({ fileSet }) => fileSet.confirmUnchanged()));
      return result;
    });
  }

  /** Runs work that reads files, and sees to changes for itself. */
  async keepingStreams<Result>(work: () => Promise<Result>): Promise<Result> {
    const libraries = this.#libraries;
    this.#readers++;
    try {
      return await work();
    } finally {
      const resting = libraries.filter((library) => this.#readers === 1 || !this.#libraries.includes(library));
      this.#readers--;
      await Promise.all(resting.map(({ fileSet }) => fileSet.rest()));
    }
  }

  get #libraries(): Library[] {
    return [...new Set([this.library, this.comparison?.libraryOfB ?? this.library])];
  }

  #remoteBytesOf({ checkpoint }: Inspection, library: Library): number {
    const remote = new Set(this.#handles.get(library)?.map((handle) => this.#platform.network?.remotePath(handle)));
    return sumOf(checkpoint.files, ({ path, size }) => (remote.has(path) ? size : 0));
  }

  async #scanOne(inspection: Inspection, library: Library, job: Job, partners?: Partners): Promise<void> {
    const ids = [this.#idOf(inspection, library), ...(partners ? [this.#idOf(partners.inspection, this.library)] : [])];
    const start: Helpers['start'] = (onWork) => this.#platform.startHelper(ids, onWork);
    await scan(inspection, { most: this.#platform.helpers, start }, job, partners);
    await findDuplicates(inspection, job);
  }

  #idOf({ found }: Inspection, library: Library): CheckpointId<Handle> {
    return { handles: this.#handles.get(library) ?? [], name: found.name, format: found.format.id };
  }

  async #compare(b: Inspection, libraryOfB: Library, alignment: Alignment): Promise<void> {
    const comparison = new Comparison(this.inspection, b, libraryOfB, alignment);
    await comparison.pair(this.replace);
    this.comparison = comparison;
  }

  async #inspect(choice: number): Promise<Inspection> {
    const inspection = await this.library.inspect(choice);
    if (!inspection) throw new ProblemError(need(this.library.failure(choice), 'such checkpoint'));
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
