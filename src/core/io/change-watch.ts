import { ProblemError } from '../model/problem';
import { mapConcurrently } from './concurrently';

interface Watched {
  path: string;
  confirmUnchanged(): Promise<void>;
}

/** Knows which files were read since they were last found unchanged. Each has its own verdict, so none spoils another. */
export class ChangeWatch {
  readonly #touched = new Map<string, Watched>();
  /** Checks that are under way, or that found a change. Another job's check may cover this one's reads. */
  readonly #checks = new Map<string, Promise<void>>();

  touch(file: Watched): void {
    this.#touched.set(file.path, file);
  }

  /** Throws if one of these files changed, or without `paths` if any did. */
  async confirm(paths?: readonly string[]): Promise<void> {
    const isDue = (path: string): boolean => this.#touched.has(path) || this.#checks.has(path);
    const due = paths?.filter(isDue) ?? [...new Set([...this.#touched.keys(), ...this.#checks.keys()])];
    await mapConcurrently(due, (path) => this.#check(path));
  }

  async #check(path: string): Promise<void> {
    const file = this.#touched.get(path);
    if (!file) return this.#checks.get(path);
    this.#touched.delete(path);
    const check = Promise.all([this.#checks.get(path), file.confirmUnchanged()]).then(() => {});
    this.#checks.set(path, check);
    try {
      await check;
    } catch (thrown) {
      // A change is for good, but a server that did not answer may do so later.
      if (thrown instanceof ProblemError && thrown.problem.code === 'unreachable') {
        this.touch(file);
        this.#forget(path, check);
      }
      throw thrown;
    }
    this.#forget(path, check);
  }

  #forget(path: string, check: Promise<void>): void {
    if (this.#checks.get(path) === check) this.#checks.delete(path);
  }
}
