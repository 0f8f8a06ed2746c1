import type { ByteSource } from './byte-source';
import { groupBy } from './collections';
import { baseName, compareNames, looseName } from './paths';
import { listed } from './phrases';
import { error, missingFile, type Problem } from './problem';
import { ReadAhead } from './read-ahead';

/** A file as the platform hands it over. */
export interface InputFile extends ByteSource {
  /** Throws if the file is no longer the one that was given. An open stream does not notice that. */
  confirmUnchanged(): Promise<void>;
}

const SYSTEM_FILE = /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** The files that the user gave. Paths found inside a file resolve among these and nowhere else. */
export class FileSet {
  readonly all: readonly ByteSource[];
  readonly #byLooseName: Map<string, ByteSource[]>;
  readonly #setAside = new Set<ByteSource>();
  readonly #reasons = new Map<string, Problem>();
  readonly #readAhead = new ReadAhead();
  readonly #touched = new Set<InputFile>();
  #confirmed = Promise.resolve();

  constructor(inputs: readonly InputFile[]) {
    this.all = inputs
      .filter(({ path }) => !SYSTEM_FILE.test(baseName(path)))
      .toSorted((a, b) => compareNames(a.path, b.path))
      .map((input) => this.#readAhead.wrap(input, () => this.#touched.add(input)));
    this.#byLooseName = groupBy(this.all, ({ path }) => looseName(path));
  }

  /** The file of that path, or else the only one whose name is a variant of it. */
  find(path: string): ByteSource | undefined {
    const variants = this.#variants(path);
    const exact = variants.filter((file) => file.path === path);
    const matches = exact.length > 0 ? exact : variants;
    return matches.length === 1 ? matches[0] : undefined;
  }

  /** Why `find` gave nothing. */
  whyAbsent(path: string, neededBy: string): Problem {
    const names = this.#variants(path).map((file) => file.path);
    if (names.length === 0) return this.#reasons.get(looseName(path)) ?? missingFile(path, neededBy);
    const message = `${neededBy} needs ${path}, which could be any of ${listed(names)}. Open it with only the right one.`;
    return error('ambiguous-file', message, { file: path });
  }

  /** Hides a file that is not what its name promises. Whatever needs it is told the reason instead. */
  setAside(file: ByteSource, reason: Problem): void {
    this.#setAside.add(file);
    this.explainAbsence(file.path, reason);
  }

  /** Gives `whyAbsent` a better answer than that the file is missing. */
  explainAbsence(path: string, reason: Problem): void {
    this.#reasons.set(looseName(path), reason);
  }

  /** Call this before trusting what was read: it throws if a file changed meanwhile. */
  confirmUnchanged(): Promise<void> {
    const checks = [...this.#touched].map((input) => input.confirmUnchanged());
    this.#touched.clear();
    // Another job's check may cover this one's reads, so each waits for those before it.
    return (this.#confirmed = Promise.all([this.#confirmed, ...checks]).then(() => {}));
  }

  /** Ends the streams that were kept open for reading ahead. Later reads start afresh, and so notice a change. */
  rest(): Promise<void> {
    return this.#readAhead.close();
  }

  #variants(path: string): ByteSource[] {
    return (this.#byLooseName.get(looseName(path)) ?? []).filter((file) => !this.#setAside.has(file));
  }
}
