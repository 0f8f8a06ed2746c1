// What every command does around its own work: signals, opening, and the report.
import { constants } from 'node:os';
import { Command, Option } from 'commander';
import type { Catalog } from '../../api/open/catalog';
import type { Inspection } from '../../api/open/inspection';
import { scanFolder, writableScanFolder } from '../../platform/node/scan-folder';
import { locateAndOpen } from '../../api/open/locate';
import { selectCheckpoints } from '../../api/open/select';
import { report, reportText, type ReportRequest } from '../../api/report/report';
import type { Report } from '../../api/report/schema';
import type { Job } from '../../core/io/job';
import { ProblemError, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { onRateLimit } from '../../core/remote/rate-limit';
import { nodePlatform, type NodeFile } from '../../platform/node/platform';
import { helperThreads } from '../../platform/node/threads';
import type { Platform } from '../../platform/platform';
import { EXIT } from '../exit';
import { complain } from '../terminal/print';
import { withProgress } from '../terminal/progress';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface CommonOptions {
  json?: boolean;
  hash?: boolean;
  checkpoint?: string;
  all?: boolean;
  scans?: string;
  savesScans?: boolean;
}

export interface Opened {
  catalog: Catalog;
  /** At least one. */
  inspections: Inspection[];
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
  readonly #stopping = new AbortController();

  private constructor(options: CommonOptions) {
    this.#options = options;
    const { scans, savesScans } = options;
    const store = scans === undefined ? undefined : (savesScans ? writableScanFolder : scanFolder)(scans, complain);
    this.platform = nodePlatform({ confined: false, warn: complain }, helperThreads, store);
  }

  /** Gives the exit status. A signal cancels the work, which then cleans up; a second one ends the process at once. */
  static async perform(options: CommonOptions, work: (run: Run) => Promise<number>): Promise<number> {
    const run = new Run(options);
    const { signal } = run.#stopping;
    const stop = (name: NodeJS.Signals): void => run.#stopping.abort(name);
    for (const name of SIGNALS) process.once(name, stop);
    const stopListening = onRateLimit(({ message }) => complain(message));
    try {
      return await work(run);
    } catch (thrown) {
      if (signal.aborted) return 128 + constants.signals[signal.reason as NodeJS.Signals];
      if (!(thrown instanceof NothingOpened)) throw thrown;
      for (const { message } of thrown.problems) complain(message);
      if (options.json)
        process.stdout.write(reportText({ reportVersion: 1, checkpoints: [], problems: thrown.problems }));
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
  catalog(paths: string[]): Promise<Catalog> {
    return this.opening((job) => locateAndOpen(this.platform, paths, job));
  }

  /** The checkpoints that the options choose. Among several, it says which it took. */
  async open(paths: string[], options = this.#options): Promise<Opened> {
    return this.choose(await this.catalog(paths), options);
  }

  async choose(catalog: Catalog, { checkpoint: name, all } = this.#options): Promise<Opened> {
    const inspections = await this.opening((job) => selectCheckpoints(catalog, { name, all }, job));
    if (inspections.length === 0) throw new NothingOpened(catalog.problems);
    const taken = inspections[0].found;
    // The ranks that it joins are no alternatives to it.
    const joined = new Set(taken.joins ? taken.roots : []);
    const others = catalog.discovery.found
      .filter((found) => found !== taken && !joined.has(found.roots[0]))
      .map((found) => found.name);
    if (name === undefined && !all && others.length > 0) {
      complain(`Taking ${inspections[0].found.name}, and not ${listed(others, 3)}. Choose with --checkpoint NAME.`);
    }
    return { catalog, inspections };
  }

  async printReport(request: Omit<ReportRequest, 'hash'>, more: Partial<Report> = {}): Promise<void> {
    const hash = this.#options.hash ?? false;
    const made = await this.step('Hashing', (job) => report({ ...request, hash }, job));
    process.stdout.write(reportText({ ...made, ...more }));
  }

  /** Work whose failure means that there is nothing to work on. */
  opening<Result>(work: (job: Job) => Promise<Result>): Promise<Result> {
    return withProgress('Opening', 'files', this.#stopping.signal, work).catch((thrown: unknown) => {
      throw thrown instanceof ProblemError ? new NothingOpened([thrown.problem, ...thrown.others]) : thrown;
    });
  }
}

/** A command over PATH…, with the options that choose among the checkpoints there. */
export function commandOverPaths(name: string): Command {
  return new Command(name)
    .argument('<paths...>', 'files, folders, URLs or hf://OWNER/REPO; one file of a checkpoint brings the others')
    .option('--checkpoint <name>', 'take this one, where there are several')
    .addOption(new Option('--all', 'take them all').conflicts('checkpoint'))
    .addOption(scansOption())
    .option('--json', 'print the report, and nothing else');
}

export function hashOption(): Option {
  return new Option('--hash', "add each tensor's SHA-256");
}

export function scansOption(): Option {
  return new Option('--scans <folder>', 'use the results that `tensorglass scan` saved there');
}
