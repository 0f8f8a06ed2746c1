// The files that the ranks of a job each wrote with torch.save, and what every way of joining them shares.
import type { PickleLocation } from '../../../codecs/pickle/array-tensor';
import type { Pickle } from '../../../codecs/pickle/unpickle';
import { findShard, isProblem, openShards, sourcesOf, type Shard } from '../../../codecs/shards/shard';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { failWith, isError, type Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import type { Candidate } from '../../format';
import { readArchive, readPickle, type Archive } from '../archive';
import { regionsOf } from './zipped';

export interface RankFile {
  source: ByteSource;
  archive: Archive;
  pickle: Pickle & { place: PickleLocation };
}

export interface RankTensor {
  rank: number;
  tensor: Tensor;
}

export async function readRankFile(source: ByteSource): Promise<RankFile> {
  const archive = await readArchive(source);
  return { source, archive, pickle: await readPickle(archive, 'data.pkl') };
}

export function listingOf({ source, archive }: RankFile, role: string): CheckpointFile {
  return { path: source.path, size: source.size, role, rest: 'unused', regions: regionsOf(archive) };
}

/** `paths` are in the order of the ranks. */
export function findRanks(set: string, paths: string[], files: FileFinder): Shard[] {
  return paths.map((path, rank) => findShard(files, path, `rank ${rank} of ${set}`));
}

/** None if no rank's file is there. */
export function joinedCandidates(name: string, ranks: Shard[], open: Candidate['open']): Candidate[] {
  const roots = sourcesOf(ranks);
  return roots.length > 0 ? [{ name, roots, parts: [], joins: true, open }] : [];
}

interface OpenRanks<Opened> {
  /** By rank: its contents, or why there are none. */
  opened: (Opened | Problem)[];
  /** Lowest rank first. */
  stored: RankTensor[];
  /** The joined checkpoint but for its tensors. What every rank's file says alike is taken from the first. */
  listing: Omit<Checkpoint, 'tensors'>;
}

/** Throws if no rank opens. */
export async function openRanks<Opened extends Checkpoint>(
  ranks: Shard[],
  open: (source: ByteSource) => Promise<Opened>,
): Promise<OpenRanks<Opened>> {
  const opened = await openShards(ranks, open);
  if (opened.every(isProblem)) failWith(opened);
  const present = opened.flatMap((one, rank) => (isProblem(one) ? [] : [{ ...one, rank }]));
  const [first, ...others] = present;
  return {
    opened,
    stored: present.flatMap(({ rank, tensors }) => tensors.map((tensor) => ({ rank, tensor }))),
    listing: {
      files: present.flatMap(({ rank, files }) =>
        files.map((file) => ({ ...file, role: `rank ${rank} of ${ranks.length}` })),
      ),
      metadata: first.metadata,
      checksums: present.flatMap(({ checksums = [] }) => checksums),
      problems: [
        ...opened.filter(isProblem),
        ...first.problems,
        ...others.flatMap(({ problems }) => problems.filter(isError)),
      ],
    },
  };
}
