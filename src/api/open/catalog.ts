import { entryOf } from '../../core/collections';
import { FileSet, type InputFile } from '../../core/io/file-set';
import type { Job } from '../../core/io/job';
import { looseName } from '../../core/io/paths';
import { ProblemError, toProblem, type Problem, type ProblemCode } from '../../core/model/problem';
import { discover, type Discovery, type Found } from './discover';
import { Inspection } from './inspection';
import { inOpeningOrder } from './opening-order';
import { unrecognizedProblems } from './unrecognized';

const DAMAGE = new Set<ProblemCode>(['bad-checksum', 'corrupt', 'limit', 'not-a-checkpoint', 'truncated']);

/** All that one drop holds: any number of checkpoints, each opened when it is first wanted. */
export class Catalog {
  readonly fileSet: FileSet;
  readonly discovery: Discovery;
  readonly #opened = new Map<number, Promise<Inspection | undefined>>();
  readonly #failures = new Map<number, Problem[]>();
  /** Loose names of the files that some checkpoint's problems already speak of. */
  readonly #told = new Set<string>();

  private constructor(fileSet: FileSet, discovery: Discovery) {
    this.fileSet = fileSet;
    this.discovery = discovery;
  }

  static async open(inputs: InputFile[], job: Job): Promise<Catalog> {
    const fileSet = new FileSet(inputs);
    return new Catalog(fileSet, await discover(fileSet, job));
  }

  /** About files that belong to no checkpoint, or to one that did not open. */
  get problems(): Problem[] {
    const { discovery } = this;
    return [
      ...discovery.problems,
      ...[...this.#failures.values()].flat(),
      ...unrecognizedProblems(discovery, this.#told),
    ];
  }

  /** Undefined if it cannot be opened. The reason is then among the problems. */
  inspect(index: number): Promise<Inspection | undefined> {
    return entryOf(this.#opened, index, () => this.#open(index));
  }

  failure(index: number): Problem | undefined {
    return this.#failures.get(index)?.at(0);
  }

  /** The checkpoint that the user most likely came for, among those that open. */
  async inspectFirst(): Promise<Inspection | undefined> {
    for (const index of inOpeningOrder(this.discovery.found)) {
      const inspection = await this.inspect(index);
      if (inspection) return inspection;
    }
    return undefined;
  }

  async #open(index: number): Promise<Inspection | undefined> {
    const found = this.discovery.found[index];
    try {
      const inspection = await Inspection.open(found, this.fileSet);
      const causes = new Set(inspection.problems.flatMap((problem) => this.#diagnosisOf(problem, found) ?? []));
      for (const cause of causes) inspection.addProblem(cause);
      this.#noteTold(inspection.problems);
      return inspection;
    } catch (thrown) {
      const problems = [toProblem(thrown, found.name), ...(thrown instanceof ProblemError ? thrown.others : [])];
      const causes = [...new Set(problems.map((problem) => this.#diagnosisOf(problem, found) ?? problem))];
      this.#failures.set(index, causes);
      this.#noteTold(causes);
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
