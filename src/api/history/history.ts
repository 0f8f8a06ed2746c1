import { curveOf, METRICS, type LogPoint, type RunCurve } from '../../core/model/run-curves';
import { lossEvents } from '../../analysis/history/divergence';
import { eventsIn } from '../../analysis/history/events';
import type { RunEvent } from '../../analysis/history/run-event';
import { StepTable } from '../../analysis/history/step-table';
import { indices, sumOf } from '../../core/collections';
import { Mutex } from '../../core/io/concurrently';
import type { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { error, fail, ProblemError, type Problem } from '../../core/model/problem';
import { firstIndex } from '../../core/search';
import { listed } from '../../core/text/humanize';
import { keepResult, readWhole } from '../check/check';
import type { Part } from '../check/part';
import type { Catalog } from '../open/catalog';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { identityOf, refsHolding } from '../open/origin';
import { unnumberedBeside, type Track, type TrackStep } from '../open/runs';
import { scanSome } from '../scan/scan';
import { readStep } from './read-step';
import { recordedAt, type MetricValues, type Recorded } from './recorded';
import { eventFilesOf, readEventLog, type EventLog } from './tensorboard';

export interface HistoryStep extends TrackStep {
  /** Absent until it is read, and for a hole. */
  tensors?: StepTable;
  /** What a check of the step found. Absent until it is read. */
  part?: Part;
  problems: Problem[];
  /** What it states itself. Absent until it is read. `valuesAt` adds those from the logs. */
  recorded?: Pick<Recorded, 'values' | 'vocabulary' | 'problem'>;
  /** Nothing is left to do for it. With saved scans, its stats come before its changes. */
  done: boolean;
}

/** The ends, the middle, and then the middles of the gaps, so that the outline of a run shows early. */
export function coarseToFine(count: number): number[] {
  const order = count > 1 ? [count - 1, 0] : indices(count);
  const gaps = [[0, count - 1]];
  for (const [low, high] of gaps) {
    const middle = (low + high) >> 1;
    if (middle <= low) continue;
    order.push(middle);
    gaps.push([low, middle], [middle, high]);
  }
  return order;
}

/** Every tensor of one track, over its steps. It keeps their summaries, and no step stays open. */
export class History {
  readonly catalog: Catalog;
  readonly track: Track;
  readonly steps: HistoryStep[];
  /** Whether the change from each step to the next is measured, which takes reading both. */
  readonly measuresChanges: boolean;
  readonly #running = new Mutex();
  #lastTable: StepTable | undefined;
  #events: RunEvent[] | undefined;
  /** From the latest step that has one. */
  #log: { step: number; identity: string; curves: RunCurve[] } | undefined;
  #eventLog: EventLog = { curves: [], caveats: [] };
  /** TensorBoard's files that are yet to be read. */
  #eventFiles: string[];

  constructor(catalog: Catalog, track: Track, measuresChanges = true) {
    this.catalog = catalog;
    this.track = track;
    this.measuresChanges = measuresChanges;
    this.#eventFiles = eventFilesOf(catalog, track).map(({ path }) => path);
    this.steps = track.steps.map((step) =>
      step.choice === undefined
        ? { ...step, problems: [this.#whyAbsent(step)], done: true }
        : { ...step, problems: [], done: false },
    );
  }

  /** Of the run that this checkpoint is in, or else of the likeliest. Throws if there is no run. */
  static of(catalog: Catalog, choice?: number, measuresChanges = true): History {
    const names = listed(
      catalog.discovery.found.map(({ name }) => name),
      3,
    );
    const why = `There is no run here, only ${names}. A run is two or more checkpoints whose names differ in a step, such as checkpoint-100 and checkpoint-200.`;
    return new History(catalog, catalog.trackFor(choice) ?? fail('missing-file', why), measuresChanges);
  }

  /** Such as "step 125". */
  named = (step: number): string => `${this.track.unit} ${step}`;

  get isDone(): boolean {
    return this.steps.every(({ done }) => done) && this.#eventFiles.length === 0;
  }

  /** TensorBoard's log may be another run's, so it is used only where the checkpoints have no log. */
  get curves(): RunCurve[] {
    const logged = this.#log?.curves ?? this.#eventLog.curves;
    return METRICS.flatMap((metric) => {
      const points = this.steps.flatMap(({ step, recorded }): LogPoint[] => {
        const value = recorded?.values[metric];
        return value === undefined ? [] : [[step, value]];
      });
      return curveOf(logged, metric) ?? (points.length > 0 ? { metric, points } : []);
    });
  }

  /** Sentences about the logs that were used, and those that could not be. */
  get logCaveats(): string[] {
    const { curves, caveats } = this.#eventLog;
    const folders = [...new Set(curves.map(({ source = '' }) => folderOf(source) || './'))];
    const from = folders.length > 0 ? [`The curves are from TensorBoard's files in ${listed(folders)}.`] : [];
    return this.#log ? [] : [...from, ...caveats];
  }

  /** What a step states itself, or else the last that was logged since the step before. */
  valuesAt(at: number): MetricValues {
    const { step, recorded, isBase } = this.steps[at];
    if (isBase || recorded?.problem) return {};
    const since = this.steps[at - 1]?.step ?? 2 * step - (this.steps.at(1)?.step ?? Infinity);
    const values = { ...recorded?.values };
    for (const { metric, points } of this.#log?.curves ?? this.#eventLog.curves) {
      const point = points[firstIndex(points.length, (index) => points[index][0] > step) - 1];
      if (point && point[0] > since) values[metric] ??= point[1];
    }
    return values;
  }

  get events(): RunEvent[] {
    const vocabulary = this.steps.findLast(({ recorded }) => recorded?.vocabulary)?.recorded?.vocabulary;
    return (this.#events ??= eventsIn(
      this.steps.flatMap(({ step, tensors, problems }) =>
        tensors ? { step, tensors, damaged: hasError(problems) } : [],
      ),
      lossEvents(this.curves, vocabulary, this.named),
      this.named,
    ));
  }

  get leftOut(): string[] {
    return unnumberedBeside(this.track, this.catalog.discovery, this.catalog.tracks);
  }

  /** About how much is still to be fetched from a server. */
  get download(): number {
    const { origin } = this.catalog;
    const logs = refsHolding(origin, this.#eventFiles).filter((ref) => origin.platform.isRemote(ref));
    const steps = sumOf(this.steps.keys(), (at) => (this.steps[at].done ? 0 : this.#cost(at, true)));
    return steps + sumOf(logs, ({ path }) => this.#size(path));
  }

  /** Keeps what an earlier listing's history knew of files that have not changed, as when a running job adds a step. */
  inherit(earlier: History): void {
    const known = new Map(earlier.steps.map((step, at) => [earlier.#identity(at), step]));
    for (const [at, step] of this.steps.entries()) {
      const same = known.get(this.#identity(at));
      if (same?.done && same.tensors) this.steps[at] = { ...same, choice: step.choice };
    }
    this.#eventLog = this.#eventFiles.length > 0 ? earlier.#eventLog : this.#eventLog;
    if (this.steps.some((_, at) => this.#identity(at) === earlier.#log?.identity)) this.#log = earlier.#log;
    // The step that gave the log is gone, so the last step is read again for its own log.
    else if (earlier.#log) for (const step of this.steps.filter(({ tensors }) => tensors).slice(-1)) step.done = false;
  }

  /** Goes on from where a cancelled call stopped. */
  read(job: Job): Promise<void> {
    return this.#running.run(async () => {
      const pending = coarseToFine(this.steps.length).filter((at) => !this.steps[at].done);
      job.expect(sumOf(pending, (at) => this.#cost(at)));
      if (this.catalog.origin.platform.scans && this.measuresChanges)
        for (const at of pending) await this.#preview(at, job);
      for (const at of pending) {
        await job.step();
        // The scan adds the exact number of bytes in place of this estimate.
        job.expect(-this.#cost(at));
        const now = await this.#open(at, job);
        await this.#record(at, now, now && this.measuresChanges ? await this.#open(at - 1, job) : undefined, job);
        this.steps[at].done = true;
      }
      if (this.#eventFiles.length > 0 && !this.#log) this.#eventLog = await readEventLog(this.catalog, this.track, job);
      this.#eventFiles = [];
      this.#events = undefined;
    });
  }

  /** Shows a step at once, if saved scans have all of it. */
  async #preview(at: number, job: Job): Promise<void> {
    const now = this.steps[at].tensors ? undefined : await this.#open(at, job);
    if (now) await scanSome(now, [], job);
    if (now?.isScanned) await this.#record(at, now, undefined, job);
  }

  async #open(at: number, job: Job): Promise<OpenCheckpoint | undefined> {
    const choice = at < 0 ? undefined : this.steps[at].choice;
    if (choice === undefined) return undefined;
    const checkpoint = await job.abandoning(this.catalog.borrow(choice));
    if (!checkpoint) stopIfUnreachable(this.catalog.failuresOf(choice));
    return checkpoint;
  }

  async #record(
    at: number,
    now: OpenCheckpoint | undefined,
    before: OpenCheckpoint | undefined,
    job: Job,
  ): Promise<void> {
    const step = this.steps[at];
    if (!now) return void (step.problems = [this.catalog.failuresOf(step.choice ?? -1).at(0) ?? this.#whyAbsent(step)]);
    const tensors = await readStep(now, before, job);
    await readWhole(now, job);
    stopIfUnreachable([...now.problems, ...(before?.problems ?? [])]);
    // What a base has logged is of the run that made it.
    const { log, ...recorded }: Recorded = step.isBase ? { log: [], values: {} } : await recordedAt(step.step, now);
    step.tensors = this.#lastTable = new StepTable(tensors, this.#lastTable);
    step.part = keepResult(this.catalog, now);
    step.problems = [...now.problems, ...(recorded.problem ? [recorded.problem] : [])];
    step.recorded = recorded;
    if (log.length > 0 && step.step >= (this.#log?.step ?? 0))
      this.#log = { step: step.step, identity: this.#identity(at), curves: log };
    this.#events = undefined;
  }

  #whyAbsent({ step, name }: TrackStep): Problem {
    const { discovery, origin } = this.catalog;
    const diagnosis = discovery.diagnoses.get(name)?.problem;
    if (diagnosis) return { ...diagnosis, severity: 'error' };
    return origin.refOf(name)
      ? error('not-a-checkpoint', `${name} is all that there is of ${this.named(step)}, and is no checkpoint.`, {
          file: name,
        })
      : error('missing-file', `${name} is missing, though ${this.named(step)} has other files.`, { file: name });
  }

  #refs(at: number): ReturnType<typeof refsHolding> {
    const choice = at < 0 ? undefined : this.steps[at].choice;
    const found = choice === undefined ? undefined : this.catalog.discovery.found[choice];
    return found
      ? refsHolding(
          this.catalog.origin,
          [...found.roots, ...found.parts].map(({ path }) => path),
        )
      : [];
  }

  /** A step's change depends on the step before it too. */
  #identity(at: number): string {
    const paths = [at - 1, at].flatMap((own) => this.#refs(own)).map(({ path }) => path);
    // Trainer writes its log after the weights.
    return identityOf(this.catalog.origin, [...paths, `${folderOf(this.steps[at].name)}trainer_state.json`]);
  }

  #size(path: string): number {
    return this.catalog.origin.fileSet.finder().find(path)?.size ?? 0;
  }

  #cost(at: number, onlyRemote = false): number {
    const refs = [...this.#refs(at), ...(this.measuresChanges ? this.#refs(at - 1) : [])];
    return sumOf(refs, (ref) => (onlyRemote && !this.catalog.origin.platform.isRemote(ref) ? 0 : this.#size(ref.path)));
  }
}

export function hasError(problems: Problem[]): boolean {
  return problems.some(({ severity }) => severity === 'error');
}

/** An unreachable server does not make a step damaged. The step stays unread, and can be tried again. */
function stopIfUnreachable(problems: Problem[]): void {
  const unreachable = problems.find(({ code }) => code === 'unreachable');
  if (unreachable) throw new ProblemError(unreachable);
}
