import { FileSet, type InputFile } from '../core/file-set';
import type { Job } from '../core/job';
import { toProblem, type Problem } from '../core/problem';
import { discover, type Discovery } from './discover';
import { Inspection } from './inspection';
import { strayProblems } from './strays';

/** All that one drop holds: any number of checkpoints, each opened when it is first wanted. */
export class Library {
  readonly fileSet: FileSet;
  readonly discovery: Discovery;
  readonly #opened = new Map<number, Promise<Inspection | undefined>>();
  readonly #failures = new Map<number, Problem>();

  private constructor(fileSet: FileSet, discovery: Discovery) {
    this.fileSet = fileSet;
    this.discovery = discovery;
  }

  static async open(inputs: InputFile[], job: Job): Promise<Library> {
    const fileSet = new FileSet(inputs);
    return new Library(fileSet, await discover(fileSet, job));
  }

  /** About files that belong to no checkpoint, or to one that did not open. */
  get problems(): Problem[] {
    const { found, strays, problems } = this.discovery;
    return [...problems, ...this.#failures.values(), ...strayProblems(strays, found.length + problems.length > 0)];
  }

  /** Undefined if it cannot be opened. The reason is then among the problems. */
  inspect(index: number): Promise<Inspection | undefined> {
    const found = this.discovery.found[index];
    const opening =
      this.#opened.get(index) ??
      Inspection.open(found, this.fileSet).catch(
        (thrown: unknown) => void this.#failures.set(index, toProblem(thrown, found.name)),
      );
    this.#opened.set(index, opening);
    return opening;
  }

  failure(index: number): Problem | undefined {
    return this.#failures.get(index);
  }

  /** The checkpoint that its folder names as current, or else the last in natural order: the latest step. */
  async inspectFirst(): Promise<Inspection | undefined> {
    const { found } = this.discovery;
    const order = found
      .map((_, index) => index)
      .sort((a, b) => Number(found[b].current ?? false) - Number(found[a].current ?? false) || b - a);
    for (const index of order) {
      const inspection = await this.inspect(index);
      if (inspection) return inspection;
    }
    return undefined;
  }
}
