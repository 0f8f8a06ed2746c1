import { looseName } from '../../core/io/paths';
import { isError, ProblemError, toProblem, type Problem, type ProblemCode } from '../../core/model/problem';
import { isAccessory } from '../../models/file-names';
import type { Part } from '../check/part';
import type { Discovery, Found } from './found';
import { Inspection } from './inspection';
import { inOpeningOrder } from './opening-order';
import type { FileOrigin } from './origin';
import { trackHolding, tracksOf, type Track } from './runs';
import { nameSlots } from './slot-names';
import { distinctTitles, titledOf } from './titles';
import { unrecognizedProblems } from './unrecognized';

const DAMAGE = new Set<ProblemCode>(['bad-checksum', 'corrupt', 'limit', 'not-a-checkpoint', 'truncated']);

/** Enough to go back and forth between steps without scanning them again. */
const MAX_KEPT = 8;

/** Damage is no emptiness: the latest step is shown even if nothing of it can be read. */
function isEmpty({ checkpoint: { tensors, records, metadata }, problems }: Inspection): boolean {
  const saysNothing = Object.values(metadata).every((value) => Array.isArray(value) && value.length === 0);
  return !records && tensors.length + problems.length === 0 && saysNothing;
}

/** All that one drop holds: any number of checkpoints, each opened when it is first wanted. */
export class Catalog {
  readonly origin: FileOrigin;
  discovery: Discovery;
  /** About what was named and could not even be listed. */
  readonly leftOut: Problem[] = [];
  /** What checking has found, by the identity of the files. */
  checked = new Map<string, Part[]>();
  readonly #opened = new Map<number, Promise<Inspection | undefined>>();
  readonly #failures = new Map<number, Problem[]>();
  /** Loose names of the files that some checkpoint's problems already speak of. */
  readonly #told = new Set<string>();

  #titles: string[] | undefined;
  #tracks: Track[] | undefined;

  constructor(origin: FileOrigin, discovery: Discovery) {
    this.origin = origin;
    this.discovery = discovery;
  }

  /** About files that belong to no checkpoint, or to one that did not open. */
  get problems(): Problem[] {
    return [...[...this.#failures.values()].flat(), ...this.strayProblems];
  }

  /** About files that belong to no checkpoint. */
  get strayProblems(): Problem[] {
    return [...this.leftOut, ...this.discovery.problems, ...unrecognizedProblems(this.discovery, this.#told)];
  }

  /** Errors about what may be the model that the user came for. The one that did open is then only a substitute. */
  get unopenedModels(): Problem[] {
    return this.problems.filter((problem) => isError(problem) && !isAccessory(problem.file ?? ''));
  }

  /** Takes in what a deeper search has found. The checkpoints that are known keep their places. */
  extend(deeper: Discovery): void {
    const { found } = this.discovery;
    const taken = new Set(found.flatMap(({ roots }) => roots));
    const fresh = deeper.found.filter(({ roots }) => !roots.every((root) => taken.has(root)));
    this.discovery = { ...deeper, found: [...found, ...fresh] };
    this.#titles = this.#tracks = undefined;
  }

  /** By position in `discovery.found`. */
  get titles(): string[] {
    return (this.#titles ??= distinctTitles(this.discovery.found.map((found) => titledOf(found, this.origin))));
  }

  get tracks(): Track[] {
    return (this.#tracks ??= tracksOf(this.discovery));
  }

  /** The track of this checkpoint, or else of the one that the user most likely came for among those that have one. */
  trackFor(choice?: number): Track | undefined {
    const { tracks } = this;
    if (tracks.length === 0) return undefined;
    const own = choice === undefined ? undefined : trackHolding(tracks, choice);
    if (own) return own;
    const numbered = new Set(tracks.flatMap(({ steps }) => steps.map((step) => step.choice)));
    return trackHolding(tracks, this.order.find((at) => numbered.has(at)) ?? -1);
  }

  /** Why a checkpoint did not open, if it was tried. */
  failuresOf(index: number): Problem[] {
    return this.#failures.get(index) ?? [];
  }

  /**
   * Takes over a checkpoint that was opened from an earlier listing of the same files, with all that is known of it. It
   * stays listed even if its files are gone. False if it has gained files since, and so is better opened anew.
   */
  adopt(inspection: Inspection): boolean {
    const { found } = this.discovery;
    const own = inspection.found;
    const at = found.findIndex(({ name, format }) => name === own.name && format === own.format);
    const paths = new Set([...own.roots, ...own.parts].map(({ path }) => path));
    const isComplete = at < 0 || [...found[at].roots, ...found[at].parts].every(({ path }) => paths.has(path));
    const position = at < 0 ? found.length : at;
    found[position] = own;
    this.#titles = this.#tracks = undefined;
    this.#opened.set(position, Promise.resolve(inspection));
    return isComplete;
  }

  /** Undefined if it cannot be opened. The reason is then among the problems. */
  inspect(index: number): Promise<Inspection | undefined> {
    const opening = this.borrow(index);
    // A map keeps its order, so the first is the one that has gone unused the longest.
    this.#opened.delete(index);
    this.#opened.set(index, opening);
    for (const old of [...this.#opened.keys()].slice(0, -MAX_KEPT)) this.#opened.delete(old);
    return opening;
  }

  /** As `inspect`, but one that was not yet open is not kept. */
  borrow(index: number): Promise<Inspection | undefined> {
    return this.#opened.get(index) ?? this.#open(index);
  }

  /** Throws the reason if it cannot be opened. */
  async require(index: number): Promise<Inspection> {
    const inspection = await this.inspect(index);
    if (inspection) return inspection;
    const [problem, ...others] = this.#failures.get(index) ?? [];
    throw new ProblemError(problem, others);
  }

  /** Positions in `discovery.found`, with the one that the user most likely came for first. */
  get order(): number[] {
    return inOpeningOrder(this.discovery.found);
  }

  /** The checkpoint that the user most likely came for, among those that open. One that is empty gives way to the next. */
  async inspectFirst(): Promise<Inspection | undefined> {
    let empty: Inspection | undefined;
    for (const index of this.order) {
      const inspection = await this.inspect(index);
      if (!inspection) continue;
      if (!isEmpty(inspection)) return inspection;
      if (empty) break;
      empty = inspection;
    }
    return empty;
  }

  async #open(index: number): Promise<Inspection | undefined> {
    const found = this.discovery.found[index];
    try {
      const inspection = await Inspection.open(found, this.origin);
      await nameSlots(inspection, this.discovery.found);
      const causes = new Set(inspection.problems.flatMap((problem) => this.#diagnosisOf(problem, found) ?? []));
      for (const cause of causes) inspection.addProblem(cause);
      this.#noteTold(inspection.problems);
      this.#failures.delete(index);
      return inspection;
    } catch (thrown) {
      const problems = [toProblem(thrown, found.name), ...(thrown instanceof ProblemError ? thrown.others : [])];
      const causes = [...new Set(problems.map((problem) => this.#diagnosisOf(problem, found) ?? problem))];
      this.#failures.set(index, causes);
      this.#noteTold(causes);
      // The server may be back when it is next wanted.
      if (causes.some(({ code }) => code === 'unreachable')) this.#opened.delete(index);
      return undefined;
    }
  }

  /** A reader knows only that a file is not as it should be. What the file is instead says more. */
  #diagnosisOf({ severity, code, file, message }: Problem, { roots, parts }: Found): Problem | undefined {
    const { diagnoses } = this.discovery;
    if (diagnoses.size === 0 || severity !== 'error' || !DAMAGE.has(code)) return undefined;
    const path =
      file ?? [...roots, ...parts].find((own) => diagnoses.has(own.path) && message.includes(own.path))?.path;
    const diagnosis = path === undefined ? undefined : diagnoses.get(path);
    // A stand-in was never read, so a problem that names it is already its own.
    return diagnosis?.kind === 'stand-in' ? undefined : diagnosis?.problem;
  }

  #noteTold(problems: Problem[]): void {
    for (const { file } of problems) if (file !== undefined) this.#told.add(looseName(file));
  }
}
