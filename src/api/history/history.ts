import { eventsIn, type RunEvent } from '../../analysis/history/events';
import { StepTable } from '../../analysis/history/step-table';
import { indices, sumOf } from '../../core/collections';
import { Mutex } from '../../core/io/concurrently';
import type { Job } from '../../core/io/job';
import { error, fail, ProblemError, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { keepResult, readWhole } from '../check/check';
import type { Part } from '../check/part';
import type { Catalog } from '../open/catalog';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { identityOf, refsHolding } from '../open/origin';
import { unnumberedBeside, type Track, type TrackStep } from '../open/runs';
import { scanSome } from '../scan/scan';
import { lossOf, type RecordedLoss } from './loss';
import { readStep } from './read-step';

export interface HistoryStep extends TrackStep {
  /** Absent until it is read, and for a hole. */
  tensors?: StepTable;
  /** What a check of the step found. Absent until it is read. */
  part?: Part;
  problems: Problem[];
  loss?: Omit<RecordedLoss, 'log'>;
  /** Nothing is left to do for it. With saved scans, its figures come before its changes. */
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
  /** From the latest step that has a log. */
  log: NonNullable<RecordedLoss['log']> = [];
  /** Whether the change from each step to the next is measured, which takes reading both. */
  readonly measuresChanges: boolean;
  readonly #running = new Mutex();
  #lastTable: StepTable | undefined;
  #events: RunEvent[] | undefined;

  constructor(catalog: Catalog, track: Track, measuresChanges = true) {
    this.catalog = catalog;
    this.track = track;
    this.measuresChanges = measuresChanges;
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
    return this.steps.every(({ done }) => done);
  }

  get events(): RunEvent[] {
    return (this.#events ??= eventsIn(
      this.steps.flatMap(({ step, tensors, problems }) =>
        tensors ? { step, tensors, damaged: hasError(problems) } : [],
      ),
      this.named,
    ));
  }

  get leftOut(): string[] {
    return unnumberedBeside(this.track, this.catalog.discovery, this.catalog.tracks);
  }

  /** About how much is still to be fetched from a server. */
  get download(): number {
    return sumOf(this.steps.keys(), (at) => (this.steps[at].done ? 0 : this.#cost(at, true)));
  }

  /** Keeps what an earlier listing's history knew of files that have not changed, as when a running job adds a step. */
  inherit(earlier: History): void {
    const known = new Map(earlier.steps.map((step, at) => [earlier.#identity(at), step]));
    for (const [at, step] of this.steps.entries()) {
      const same = known.get(this.#identity(at));
      if (same?.done && same.tensors) this.steps[at] = { ...same, choice: step.choice };
    }
    this.log = earlier.log;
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
        // The estimate gives way to the exact figures.
        job.expect(-this.#cost(at));
        const now = await this.#open(at, job);
        await this.#record(at, now, now && this.measuresChanges ? await this.#open(at - 1, job) : undefined, job);
        this.steps[at].done = true;
      }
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
    const loss = await lossOf(now);
    step.tensors = this.#lastTable = new StepTable(tensors, this.#lastTable);
    step.part = keepResult(this.catalog, now);
    step.problems = [...now.problems, ...(loss && 'code' in loss ? [loss] : [])];
    this.#events = undefined;
    if (!loss || 'code' in loss) return;
    step.loss = { name: loss.name, value: loss.value };
    if (loss.log && loss.log.length > this.log.length) this.log = loss.log;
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
    return identityOf(this.catalog.origin, paths);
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

/** A server that is away makes no hole: the step waits for it. */
function stopIfUnreachable(problems: Problem[]): void {
  const unreachable = problems.find(({ code }) => code === 'unreachable');
  if (unreachable) throw new ProblemError(unreachable);
}
