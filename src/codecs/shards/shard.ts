// One of the files that a checkpoint is spread over. One that is absent or damaged costs only what it holds.
import type { ByteSource } from '../../core/io/byte-source';
import { mapConcurrently } from '../../core/io/concurrently';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf, resolvePath } from '../../core/io/paths';
import { isAbort, toProblem, type Problem } from '../../core/model/problem';

export interface Shard {
  path: string;
  /** The file, or why it is not there. */
  file: ByteSource | Problem;
}

export function isProblem(value: object): value is Problem {
  return 'severity' in value;
}

/** Where files cannot be listed, asking for one is what fetches it. */
export function findShard(files: FileFinder, path: string, neededBy: string): Shard {
  return { path, file: files.find(path) ?? files.whyAbsent(path, neededBy) };
}

/** For a location that `index` gives. One that leads outside what was dropped is looked for beside the index. */
export function findListedShard(files: FileFinder, index: string, location: string): Shard {
  return findShard(files, resolvePath(index, location) ?? folderOf(index) + baseName(location), index);
}

export function sourcesOf(shards: readonly Shard[]): ByteSource[] {
  return shards.flatMap(({ file }) => (isProblem(file) ? [] : file));
}

type Open<Opened> = (source: ByteSource) => Promise<Opened>;

export async function openShard<Opened>({ file }: Shard, open: Open<Opened>): Promise<Opened | Problem> {
  if (isProblem(file)) return file;
  return open(file).catch((thrown: unknown) => ({ file: file.path, ...toProblem(thrown, file.path) }));
}

/** Several at a time, as each may wait for a server. */
export function openShards<Opened>(shards: readonly Shard[], open: Open<Opened>): Promise<(Opened | Problem)[]> {
  return mapConcurrently(shards, (shard) => openShard(shard, open));
}

/** For a reader that must look inside to find a set. Opening that set meets the same failures, and reports them. */
export async function firstThatOpens<Opened>(
  sources: ByteSource[],
  open: Open<Opened | undefined>,
): Promise<Opened | undefined> {
  for (const source of sources) {
    try {
      const opened = await open(source);
      if (opened !== undefined) return opened;
    } catch (thrown) {
      if (isAbort(thrown)) throw thrown;
    }
  }
  return undefined;
}
