// Zarr's arrays lie in a store of keys and values. A folder is one, and OCDBT another.
import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { foldersAbove, folderOf } from '../../core/io/paths';
import type { CheckpointFile } from '../../core/model/file-layout';
import { ProblemError, toProblem, type Problem } from '../../core/model/problem';
import { CHUNK_KEY, ZARR_HEADER, ZARR_JSON } from './probe';

export interface Value {
  file: string;
  /** Absent for one that lies within a compressed index. */
  offset?: number;
  bytes: number;
  fault?: Problem;
  /** Throws the fault. */
  open(): ByteSource;
}

export interface Store {
  /** The keys that begin so. */
  keys(prefix: string): Iterable<string>;
  get(key: string): Value | undefined;
  /** What messages call a value. */
  nameOf(key: string): string;
}

export function lostValue(file: string, bytes: number, fault: Problem): Value {
  const open = (): never => {
    throw new ProblemError(fault);
  };
  return { file, bytes, fault, open };
}

/** Each key is the path of one of `own` below `folder`, which ends with a slash or is ''. */
export function folderStore(folder: string, own: ByteSource[], files: FileFinder): Store {
  const byKey = new Map(own.map((source) => [source.path.slice(folder.length), source]));
  return {
    keys: (prefix) =>
      files
        .under(folder + prefix)
        .map(({ path }) => path.slice(folder.length))
        .filter((key) => byKey.has(key)),
    get(key) {
      const source = byKey.get(key);
      if (!source) return undefined;
      const { path, size } = source;
      // Such as a Git LFS pointer, which must not pass for an absent chunk.
      if (files.find(path) !== source) return lostValue(path, size, files.whyAbsent(path, 'its array'));
      return { file: path, offset: 0, bytes: size, open: () => source };
    },
    nameOf: (key) => folder + key,
  };
}

/** All that lies in the folders of arrays. A folder with another header below it is a group, and may hold anything. */
export function arrayFiles(sources: readonly ByteSource[], files: FileFinder): ByteSource[] {
  const folders = new Set(sources.flatMap(({ path }) => (ZARR_HEADER.test(path) ? folderOf(path) : [])));
  const groups = new Set([...folders].flatMap((folder) => (folder ? foldersAbove(folder.slice(0, -1)) : [])));
  const isOwn = (folder: string, { path }: ByteSource): boolean =>
    !groups.has(folder) || ZARR_JSON.test(path) || CHUNK_KEY.test(path.slice(folder.length));
  return [...new Set([...folders].flatMap((folder) => files.under(folder).filter((source) => isOwn(folder, source))))];
}

/** The name of a checkpoint that is a folder. The one that was opened has no path, and goes by its own name. */
export function nameOfFolder(folder: string, { folderName }: FileFinder): string {
  return folder.slice(0, -1) || folderName || 'checkpoint';
}

/** For the list of a checkpoint's files. */
export function storeFile({ path, size }: ByteSource): CheckpointFile {
  return ZARR_JSON.test(path)
    ? { path, size, role: 'header', rest: 'header' }
    : { path, size, role: 'chunk', rest: 'tensor' };
}

/** A problem that costs only a part of a store. A server that cannot be reached ends the whole reading. */
export function localProblem(thrown: unknown, subject: string): Problem {
  const problem = toProblem(thrown, subject);
  if (problem.code === 'unreachable') throw thrown;
  return problem;
}
