// What every command does around its own work: signals, opening, and the report.
import { constants } from 'node:os';
import type { Catalog } from '../../api/open/catalog';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { ownPaths } from '../../platform/node/locate';
import { scanFolder, writableScanFolder } from '../../platform/node/scan-folder';
import type { Like } from '../../api/layouts/like';
import { locate, locateAndOpen } from '../../api/open/locate';
import { selectCheckpoints } from '../../api/open/select';
import { report, reportText, type ReportRequest } from '../../api/report/report';
import type { Report } from '../../api/report/schema';
import type { Job } from '../../core/io/job';
import { error, ProblemError, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { onRateLimit } from '../../core/remote/rate-limit';
import { nodePlatform, type NodeFile } from '../../platform/node/platform';
import { workerThreads } from '../../platform/node/threads';
import type { Platform } from '../../platform/platform';
import { isAccessory } from '../../models/file-names';
import { EXIT } from '../exit';
import { complain } from '../terminal/print';
import { withProgress } from '../terminal/progress';
import { checkHtmlFile, writeHtmlFile } from './html-file';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** How long cancelled work has to clean up. It may be waiting for a server that never answers. */
const GRACE_MS = 1500;

export interface CommonOptions {
  json?: boolean;
  html?: string;
  hash?: boolean;
  checkpoint?: string;
  all?: boolean;
  scans?: string;
  savesScans?: boolean;
  imageFeature?: string;
  labelFeature?: string;
}

export interface Opened {
  catalog: Catalog;
  /** At least one. */
  checkpoints: OpenCheckpoint[];
}

/** Ends a command that has nothing to work on. */
class NothingOpened extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super('Nothing could be opened');
    this.problems = problems;
  }
}

/** One run of a command. */
export class Run {
  readonly platform: Platform<NodeFile, string>;
  readonly #options: CommonOptions;
  /** What could not be listed, until the catalog takes it. */
  readonly #leftOut: Problem[] = [];
  readonly #stopping = new AbortController();

  private constructor(options: CommonOptions) {
    this.#options = options;
    const { scans, savesScans } = options;
    const store = scans === undefined ? undefined : (savesScans ? writableScanFolder : scanFolder)(scans, complain);

    this.platform = nodePlatform(ownPaths(this.#leftOut), workerThreads, store);
  }

  /** Gives the exit status. A signal cancels the work, which then cleans up; a second one ends the process at once. */
  static async perform(options: CommonOptions, work: (run: Run) => Promise<number>): Promise<number> {
    const run = new Run(options);
    const { signal } = run.#stopping;
    const stop = (name: NodeJS.Signals): void => {
      run.#stopping.abort(name);
      setTimeout(() => process.exit(128 + constants.signals[name]), GRACE_MS).unref();
    };
    for (const name of SIGNALS) process.once(name, stop);
    const stopListening = onRateLimit(({ message }) => complain(message));
    try {
      if (options.html !== undefined) await checkHtmlFile(options.html);
      return await work(run);
    } catch (thrown) {
      if (signal.aborted) return 128 + constants.signals[signal.reason as NodeJS.Signals];
      if (!(thrown instanceof NothingOpened)) throw thrown;
      const problems = [...run.#leftOut, ...thrown.problems];
      for (const { message } of problems) complain(message);
      const verdict = 'Nothing could be opened.';
      await run.deliver({ reportVersion: 1, ok: false, verdict, checkpoints: [], problems });
      return EXIT.unusable;
    } finally {
      stopListening();
      for (const name of SIGNALS) process.off(name, stop);
    }
  }

  /** Work that is counted in bytes. */
  step<Result>(label: string, work: (job: Job) => Promise<Result>): Promise<Result> {
    return withProgress(label, 'bytes', this.#stopping.signal, work);
  }

  /** The files at these paths, whether or not they make a checkpoint. */
  async catalog(paths: string[], { isModel = false } = {}): Promise<Catalog> {
    const catalog = await this.opening((job) => locateAndOpen(this.platform, paths, job, undefined, isModel));
    catalog.leftOut.push(...this.#leftOut.splice(0));
    const { imageFeature: image, labelFeature: label } = this.#options;
    catalog.chooseFeatures({ image, label });
    if ((image ?? label) && !catalog.discovery.found.some(({ format }) => format.id === 'tfrecord'))
      this.giveUp([error('bad-option', 'Only TFRecord files have features to choose among.'), ...catalog.problems]);
    return catalog;
  }

  /** The folder that `--like` names. */
  async like(path: string): Promise<Like> {
    const { openLike } = await import('../../api/layouts/like');
    return this.opening(async (job) => openLike(this.platform, await locate(this.platform, [path], job)));
  }

  /** The checkpoints that the options choose. Among several, it says which it took. */
  async open(paths: string[], options = this.#options): Promise<Opened> {
    return this.choose(await this.catalog(paths), options);
  }

  async choose(catalog: Catalog, { checkpoint: name, all } = this.#options): Promise<Opened> {
    const checkpoints = await this.opening((job) => selectCheckpoints(catalog, { name, all }, job));
    if (checkpoints.length === 0) this.giveUp(catalog.problems);
    const taken = checkpoints[0].found;
    // The ranks that it joins are no alternatives to it, and neither is its optimizer.
    const joined = new Set(taken.joins ? taken.roots : []);
    const others = catalog.discovery.found
      .filter((found) => found !== taken && !joined.has(found.roots[0]) && !isAccessory(found.name))
      .map((found) => found.name);
    if (name === undefined && !all && others.length > 0) {
      complain(`Taking ${checkpoints[0].found.name}, and not ${listed(others, 3)}. Choose with --checkpoint NAME.`);
    }
    return { catalog, checkpoints };
  }

  /** Ends the command with 2. */
  giveUp(problems: Problem[]): never {
    throw new NothingOpened(problems);
  }

  /** `status` is what the command is about to end with. */
  async printReport(request: Omit<ReportRequest, 'hash'>, status: number, more: Partial<Report> = {}): Promise<void> {
    const hash = this.#options.hash ?? false;
    const made = await this.step('Hashing', (job) => report({ ...request, hash }, job));
    await this.deliver({ ...made, ...more, ok: status === EXIT.ok });
  }

  get wantsReport(): boolean {
    return this.#options.json === true || this.#options.html !== undefined;
  }

  /** In each form that was asked for. */
  async deliver(made: Report): Promise<void> {
    const { json, html } = this.#options;
    if (json) process.stdout.write(reportText(made));
    if (html !== undefined) await writeHtmlFile(html, made);
  }

  /** Work whose failure means that there is nothing to work on. */
  opening<Result>(work: (job: Job) => Promise<Result>): Promise<Result> {
    return withProgress('Opening', 'files', this.#stopping.signal, work).catch(this.giveUpAt);
  }

  /** Ends the command with 2, if what was thrown is a problem with its input. */
  giveUpAt(this: void, thrown: unknown): never {
    throw thrown instanceof ProblemError ? new NothingOpened([thrown.problem, ...thrown.others]) : thrown;
  }
}
