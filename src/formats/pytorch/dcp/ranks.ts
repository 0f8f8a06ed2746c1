// Saved without collectives, each rank has a `__N.metadata` with the true shapes, but only its own chunks.
import { indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf, withoutCopyMark } from '../../../core/io/paths';
import { sameShape } from '../../../core/model/box';
import { checkLimit } from '../../../core/model/limits';
import { fail, ProblemError, toProblem, type Problem } from '../../../core/model/problem';
import { readCatalog, type Catalog, type Chunk, type TensorItem } from './metadata';

/** A catalog, the files that it was read from, and why any others were not. */
export interface Listing {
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
export async function readRankCatalogs(given: ByteSource[], name: string, files: FileFinder): Promise<Listing> {
  const pathOf = (rank: number): string => `${folderOf(given[0].path)}__${rank}.metadata`;
  let count = 1 + given.reduce((last, source) => Math.max(last, rankOf(source)), 0);
  checkLimit('shards', count, name);
  while (files.find(pathOf(count))) count++;
  // Where files cannot be listed, asking for them is what fetches them.
  for (const rank of indices(count)) files.find(pathOf(count + rank));
  const [catalogs, indexes, problems]: [Catalog[], ByteSource[], Problem[]] = [[], [], []];
  for (const path of indices(count).map(pathOf)) {
    const index = files.find(path);
    try {
      if (!index) throw new ProblemError(files.whyAbsent(path, name));
      indexes.push(index);
      catalogs.push(await readCatalog(index));
    } catch (thrown) {
      problems.push(toProblem(thrown, path));
    }
  }
  if (catalogs.length === 0) throw new ProblemError(problems[0], problems.slice(1));
  return { catalog: merged(catalogs, name), indexes, problems };
}

/** What several ranks store is a replica, and the lowest rank's is read. */
function merged(catalogs: Catalog[], subject: string): Catalog {
  const tensors = new Map<string, TensorItem>();
  const boxes = new Map<string, Chunk>();
  for (const { chunks, ...item } of catalogs.flatMap((catalog) => catalog.tensors)) {
    const known = tensors.get(item.name) ?? { ...item, chunks: [] };
    if (known.type !== item.type || !sameShape(known.shape, item.shape)) {
      const message = `The ranks of ${subject} disagree on the type or shape of "${item.name}". Their files may be from different saves.`;
      fail('index-mismatch', message, { tensor: item.name });
    }
    tensors.set(item.name, known);
    for (const chunk of chunks) {
      const box = [item.name, chunk.start, chunk.size].join('\0');
      const first = boxes.get(box);
      if (first) (first.replicas ??= []).push(chunk);
      else {
        known.chunks.push(chunk);
        boxes.set(box, chunk);
      }
    }
  }
  const values = catalogs.flatMap((catalog) => catalog.values);
  const lowest = new Map(values.toReversed().map((value) => [value.name, value]));
  return {
    tensors: [...tensors.values()],
    values: values.filter((value) => lowest.get(value.name) === value),
    locations: new Set(catalogs.flatMap(({ locations }) => [...locations])),
    about: catalogs[0].about,
    globals: catalogs.flatMap(({ globals }) => globals),
  };
}
