// One of the files that the ranks of a job each wrote with torch.save.
import type { Pickle } from '../../../codecs/pickle/unpickle';
import type { PicklePlace } from '../../../codecs/pickle/array-tensor';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { mapConcurrently } from '../../../core/io/concurrently';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { toProblem, type Problem } from '../../../core/model/problem';
import { readArchive, readPickle, type Archive } from '../archive';
import { regionsOf } from './zipped';

/** A rank's file, or why it is not there. */
export interface Rank {
  path: string;
  file: ByteSource | Problem;
}

export interface RankFile {
  source: ByteSource;
  archive: Archive;
  pickle: Pickle & { place: PicklePlace };
}

/** Where files cannot be listed, asking for one is what fetches it. */
export function findRank(path: string, rank: number, set: string, files: FileFinder): Rank {
  return { path, file: files.find(path) ?? files.whyAbsent(path, `rank ${rank} of ${set}`) };
}

export function sourcesOf(ranks: Rank[]): ByteSource[] {
  return ranks.flatMap(({ file }) => ('stream' in file ? file : []));
}

export async function readRankFile(source: ByteSource): Promise<RankFile> {
  const archive = await readArchive(source);
  return { source, archive, pickle: await readPickle(archive, 'data.pkl') };
}

/** Keeps only what `take` makes of each file. One that is absent or damaged gives its problem. */
export function readRanks<Taken>(ranks: Rank[], take: (file: RankFile) => Taken): Promise<(Taken | Problem)[]> {
  return mapConcurrently(ranks, async ({ path, file }) =>
    'stream' in file
      ? readRankFile(file)
          .then(take)
          .catch((thrown: unknown) => ({ file: path, ...toProblem(thrown, path) }))
      : file,
  );
}

export function isProblem(value: object): value is Problem {
  return 'severity' in value;
}

export function listingOf({ source, archive }: RankFile, role: string, rest: CheckpointFile['rest']): CheckpointFile {
  return { path: source.path, size: source.size, role, rest, regions: regionsOf(archive) };
}
