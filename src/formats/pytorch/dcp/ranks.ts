// Saved without collectives, each rank has a `__N.metadata` with the true shapes, but only its own chunks.
import { withReplicas } from '../../../codecs/shards/join-ranks';
import { findShard, isProblem, openShards, sourcesOf } from '../../../codecs/shards/shard';
import { groupBy, indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf, withoutCopyMark } from '../../../core/io/paths';
import { sameShape } from '../../../core/model/box';
import { checkLimit } from '../../../core/model/limits';
import { failWith, fail, type Problem } from '../../../core/model/problem';
import { readCatalog, type Catalog, type TensorItem } from './metadata';

/** A catalog, the files that it was read from, and why any others were not. */
export interface LoadedCatalog {
  catalog: Catalog;
  indexes: ByteSource[];
  problems: Problem[];
}

function rankOf({ path }: ByteSource): number {
  return Number(/^__(\d{1,9})[._]/.exec(baseName(path))?.[1] ?? 0);
}

export function isRankMetadata({ path }: ByteSource): boolean {
  return /^__\d{1,9}\.metadata$/i.test(withoutCopyMark(baseName(path)));
}

/** One catalog from those of all ranks. `given` are the folder's files, which tell how many ranks there were at least. */
export async function readRankCatalogs(given: ByteSource[], name: string, files: FileFinder): Promise<LoadedCatalog> {
  const pathOf = (rank: number): string => `${folderOf(given[0].path)}__${rank}.metadata`;
  let count = 1 + given.reduce((last, source) => Math.max(last, rankOf(source)), 0);
  checkLimit('shards', count, name);
  while (files.find(pathOf(count))) count++;
  // Where files cannot be listed, asking for them is what fetches them.
  for (const rank of indices(count)) files.find(pathOf(count + rank));
  const ranks = indices(count).map((rank) => findShard(files, pathOf(rank), name));
  const opened = await openShards(ranks, readCatalog);
  if (opened.every(isProblem)) failWith(opened);
  const catalogs = opened.flatMap((catalog) => (isProblem(catalog) ? [] : catalog));
  return { catalog: merged(catalogs, name), indexes: sourcesOf(ranks), problems: opened.filter(isProblem) };
}

/** What several ranks store is a replica, and the lowest rank's is read. */
function merged(catalogs: Catalog[], subject: string): Catalog {
  const byName = groupBy(
    catalogs.flatMap((catalog) => catalog.tensors),
    ({ name }) => name,
  );
  const tensors = Array.from(byName, ([name, items]): TensorItem => {
    const [first] = items;
    if (items.some(({ type, shape }) => type !== first.type || !sameShape(shape, first.shape))) {
      const message = `The ranks of ${subject} disagree on the type or shape of "${name}". Their files may be from different saves.`;
      fail('index-mismatch', message, { tensor: name });
    }
    return { ...first, chunks: withReplicas(items.flatMap(({ chunks }) => chunks)) };
  });
  const values = catalogs.flatMap((catalog) => catalog.values);
  const lowest = new Map(values.toReversed().map((value) => [value.name, value]));
  return {
    tensors,
    values: values.filter((value) => lowest.get(value.name) === value),
    locations: new Set(catalogs.flatMap(({ locations }) => [...locations])),
    about: catalogs[0].about,
    globals: catalogs.flatMap(({ globals }) => globals),
  };
}
