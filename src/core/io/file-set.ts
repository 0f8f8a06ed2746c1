import type { DeferredChecksum } from '../model/deferred-checksum';
import { memorySource, type ByteSource } from './byte-source';
import { ChangeWatch } from './change-watch';
import { groupBy } from '../collections';
import { baseName, copyMarkOf, folderOf, looseName, withoutCopyMark } from './paths';
import { compareNames } from '../text/natural-order';
import { listed } from '../text/humanize';
import { error, fail, missingFile, type Problem } from '../model/problem';
import { firstIndex } from '../search';
import { ReadAhead } from './read-ahead';
import type { Spill } from './spill';

/** A file as the platform hands it over. */
export interface InputFile extends ByteSource {
  /** Throws if the file is no longer the one that was given. An open stream does not notice that. */
  confirmUnchanged(): Promise<void>;
  /** After a server has failed, reads fail at once for a while. This ends that. */
  allowRetry?(): void;
}

/** How a reader gets at the files that belong with one that it has. */
export interface FileFinder {
  /** The file of that path, or the one whose name is a variant of it if there is no doubt. */
  find(path: string): ByteSource | undefined;
  /** Why `find` gave nothing. */
  whyAbsent(path: string, neededBy: string): Problem;
  /** Equal for paths that `find` takes for the same. */
  keyOf(path: string): string;
  /** All files whose paths begin exactly so, for a format whose files are not named by an index. */
  under(prefix: string): ByteSource[];
  /** Of the folder that all paths are relative to, where it is known. */
  folderName?: string;
}

const SYSTEM_FILE = /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/;

function refuseTwins(file: string): never {
  const message = `Two of these files are both named ${file}, so it is not clear which belongs to what. Open the folders that they are in, or one checkpoint at a time.`;
  return fail('ambiguous-file', message, { file });
}

function withCachedHead(source: ByteSource, heads: Map<string, Uint8Array>, onRead: () => void): ByteSource {
  return {
    path: source.path,
    size: source.size,
    stream(offset, length) {
      const head = heads.get(source.path);
      if (!head || offset + length > head.length) return source.stream(offset, length);
      onRead();
      return memorySource(source.path, head).stream(offset, length);
    },
  };
}

/** The files that the user gave. Paths found inside a file resolve among these and nowhere else. */
export class FileSet {
  all: readonly ByteSource[] = [];
  /** The paths that were looked for in vain. A place that cannot be listed may still have them. */
  readonly sought = new Set<string>();
  /** The paths of the archives that have given way to their members. */
  readonly unpacked = new Set<string>();
  /** By path, the checksums that archives store for their members. */
  readonly checksums = new Map<string, DeferredChecksum>();
  #byFolder = new Map<string, ByteSource[]>();
  #byLooseName = new Map<string, ByteSource[]>();
  /** The folders, by loose name, that have two files whose names are variants of each other. */
  #contested = new Set<string>();
  /** By path of an archive's member, the given file that it lies in. */
  readonly #holders = new Map<string, string>();
  readonly #setAside = new Set<ByteSource>();
  readonly #reasons = new Map<string, Problem>();
  readonly #readAhead = new ReadAhead();
  readonly #inputs = new Map<string, InputFile>();
  readonly #given = new Map<string, ByteSource>();
  readonly #heads = new Map<string, Uint8Array>();
  readonly #changes = new ChangeWatch();
  readonly #spills = new Set<Spill>();
  #readers = 0;
  /** `all`, by code unit. */
  #sorted: ByteSource[] | undefined;
  /** What all paths are relative to, where it is known. */
  readonly folder: string | undefined;
  readonly #folderName: string | undefined;

  constructor(inputs: readonly InputFile[], folder?: string) {
    this.folder = folder;
    this.#folderName = folder && baseName(folder.replace(/\/$/, ''));
    for (const input of inputs.filter(({ path }) => !SYSTEM_FILE.test(baseName(path)))) {
      if (this.#inputs.has(input.path)) refuseTwins(input.path);
      this.#inputs.set(input.path, input);
    }
    for (const [path, input] of this.#inputs) {
      const touch = (): void => this.#changes.touch(input);
      this.#given.set(path, withCachedHead(this.#readAhead.wrap(input, touch), this.#heads, touch));
    }
    this.#list([...this.#given.values()]);
  }

  /** The file that was given under exactly this path, and no member of an archive. */
  given(path: string): ByteSource | undefined {
    return this.#given.get(path);
  }

  /** A file's first bytes are read several times while it is opened, and a browser takes a millisecond for each read. */
  cacheHead(source: ByteSource, head: Uint8Array): void {
    if (this.#given.get(source.path) === source) this.#heads.set(source.path, head);
  }

  /** A checkpoint that is opened later must be read anew, as its files may have changed by then. */
  forgetHeads(): void {
    this.#heads.clear();
  }

  /** Puts the members of archives in their places. They are read through the archive, and change when it does. */
  replaceArchives(unpacked: { archive: ByteSource; files: ByteSource[] }[]): void {
    const all = new Map(this.all.map((file) => [file.path, file]));
    for (const { archive, files } of unpacked) {
      all.delete(archive.path);
      this.checksums.delete(archive.path);
      this.unpacked.add(archive.path);
      for (const file of files.filter(({ path }) => !SYSTEM_FILE.test(baseName(path)))) {
        if (all.has(file.path)) refuseTwins(file.path);
        all.set(file.path, file);
        if (file.checksum) this.checksums.set(file.path, file.checksum);
        this.#holders.set(file.path, this.holderOf(archive.path));
      }
    }
    this.#list([...all.values()]);
  }

  /** The path of the given file that this one is, or lies in. */
  holderOf(path: string): string {
    return this.#holders.get(path) ?? path;
  }

  /** The files directly in a folder, which is spelled as `folderOf` gives it. */
  inFolder(folder: string): readonly ByteSource[] {
    return this.#byFolder.get(folder) ?? [];
  }

  #list(files: ByteSource[]): void {
    this.all = files.sort((a, b) => compareNames(a.path, b.path));
    this.#sorted = undefined;
    this.#byFolder = groupBy(this.all, ({ path }) => folderOf(path));
    this.#byLooseName = groupBy(this.all, ({ path }) => looseName(path));
    this.#contested = new Set(
      [...this.#byLooseName].flatMap(([name, { length }]) => (length > 1 ? folderOf(name) : [])),
    );
  }

  /** Which of a folder's runs a file is from: its ` (1)`, where the folder has more than one copy of any file. */
  runOf({ path }: ByteSource): string {
    return this.#isContested(path) ? copyMarkOf(path) : '';
  }

  /** The files as one run may see them. It never finds another run's. */
  finder(run = ''): FileFinder {
    return {
      find: (path) => {
        const matches = this.#matches(path, run);
        return matches.length === 1 ? matches[0] : undefined;
      },
      whyAbsent: (path, neededBy) => this.#whyAbsent(path, neededBy),
      keyOf: (path) => (this.#isContested(path) ? withoutCopyMark(path) : looseName(path)),
      under: (prefix) => this.#under(prefix),
      folderName: this.#folderName,
    };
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

  /** Call this before trusting what was read: it throws if a file changed meanwhile. Only `paths` count, if given. */
  confirmUnchanged(paths?: readonly string[]): Promise<void> {
    return this.#changes.confirm(paths && [...new Set(paths.map((path) => this.holderOf(path)))]);
  }

  /** Has these files looked at anew, even if they were not read since or their server had failed. */
  refresh(paths: readonly string[]): void {
    for (const input of paths.flatMap((path) => this.#inputs.get(this.holderOf(path)) ?? [])) {
      input.allowRetry?.();
      this.#changes.touch(input);
    }
  }

  /**
   * Streams stay open for reading ahead until all who hold the files have let go, by the function that this returns.
   * Later reads start afresh, and so notice a change.
   */
  hold(): () => Promise<void> {
    this.#readers++;
    return async () => {
      if (--this.#readers > 0) return;
      await Promise.all([this.#readAhead, ...this.#spills].map((open) => open.close()));
    };
  }

  /** Work that fails, or stops half way, need not close this spill itself. */
  closingWithStreams(spill: Spill): Spill {
    const tracked: Spill = { ...spill, close: async () => (this.#spills.delete(tracked) ? spill.close() : undefined) };
    this.#spills.add(tracked);
    return tracked;
  }

  #under(prefix: string): ByteSource[] {
    const sorted = (this.#sorted ??= this.all.toSorted((a, b) => (a.path < b.path ? -1 : 1)));
    const first = firstIndex(sorted.length, (at) => sorted[at].path >= prefix);
    const end = firstIndex(sorted.length, (at) => at >= first && !sorted[at].path.startsWith(prefix));
    return sorted.slice(first, end);
  }

  #isContested(path: string): boolean {
    return this.#contested.has(folderOf(looseName(path)));
  }

  /** Among copies, a name that is only similar is no evidence: its mark and its spelling must both agree. */
  #matches(path: string, run: string): ByteSource[] {
    const variants = this.#variants(path);
    if (variants.length === 0) this.sought.add(path);
    if (run === '' && !this.#isContested(path)) return variants;
    const mark = copyMarkOf(path) || run;
    return variants.filter(
      (file) => copyMarkOf(file.path) === mark && withoutCopyMark(file.path) === withoutCopyMark(path),
    );
  }

  #whyAbsent(path: string, neededBy: string): Problem {
    const names = this.#variants(path).map((file) => file.path);
    if (names.length === 0) return this.#reasons.get(looseName(path)) ?? missingFile(path, neededBy);
    const doubt =
      names.length > 1
        ? `which could be any of ${listed(names)}`
        : `but there are files of more than one run here, and ${names[0]} may be another run's`;
    const message = `${neededBy} needs ${path}, ${doubt}. Open it with only its own files.`;
    return error('ambiguous-file', message, { file: path });
  }

  #variants(path: string): ByteSource[] {
    return (this.#byLooseName.get(looseName(path)) ?? []).filter((file) => !this.#setAside.has(file));
  }
}
