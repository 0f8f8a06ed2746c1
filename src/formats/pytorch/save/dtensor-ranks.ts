// Each rank saved its own DTensors, as verl does in `model_world_size_8_rank_0.pt` and so on.
import { joinRanks } from '../../../codecs/shards/join-ranks';
import { firstThatOpens, isProblem, type Shard } from '../../../codecs/shards/shard';
import { groupBy, indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { withoutCopyMark } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { checkLimit, limit } from '../../../core/model/limits';
import type { DeferredChecksum } from '../../../core/model/deferred-checksum';
import { failWith, warning, type Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import { quotedList } from '../../../core/text/humanize';
import type { Candidate } from '../../format';
import { otherCrcsOf } from '../archive';
import { contentsOf, unlistedProblems } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import { notDecoded } from '../saved-tensor';
import { isDTensor, pieceOf } from './dtensor';
import { metadataOf } from '../../../codecs/pickle/contents';
import { tensorsOf } from './listing';
import { findRanks, joinedCandidates, listingOf, openRanks, readRankFile, type RankFile } from './ranks';
import { slicesIn } from './zipped';

const RANK_NAME = /^(.*(?<![a-z])rank[_-]?)(\d{1,6})(\.(?:pt|pth|bin|ckpt))$/i;
const WORLD_SIZE = /world_size_(\d{1,6})_[^/]*$/i;

/** What one rank holds, with its pieces already in their places. */
interface RankContents extends Checkpoint {
  /** By name, for the tensors that are no DTensors: the CRC of their storage, which every rank should share. */
  crcs: Map<string, number | undefined>;
  /** The CRCs that go unchecked if the tensors of these names are not read. */
  crcsWithout(unread: Set<string>): DeferredChecksum[];
  /** The most that any of its meshes has. */
  ranks: number;
}

export async function findDTensorRanks(sources: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const named = sources.flatMap((source) => {
    const [, stem, digits, extension] = RANK_NAME.exec(withoutCopyMark(source.path)) ?? [];
    return stem ? { source, stem, digits, extension, name: `${stem}*${extension}` } : [];
  });
  const found: Candidate[] = [];
  for (const members of groupBy(named, ({ name }) => files.keyOf(name)).values()) {
    const { stem, extension, name } = members[0];
    const own = members.map(({ source }) => source);
    const inMesh = (await firstThatOpens(own, meshSize)) ?? 0;
    const worldSize = Number(WORLD_SIZE.exec(stem)?.[1] ?? 0);
    if (inMesh === 0 && (worldSize === 0 || worldSize > limit('shards'))) continue;
    const last = members.reduce((most, { digits }) => Math.max(most, Number(digits)), 0);
    const count = Math.max(inMesh, last + 1, worldSize);
    const width = members.reduce((least, { digits }) => Math.min(least, digits.length), Infinity);
    const padding = members.some(({ digits }) => /^0\d/.test(digits)) ? width : 0;
    const pathOf = (rank: number): string => stem + String(rank).padStart(padding, '0') + extension;
    const ranks = findRanks(name, indices(count).map(pathOf), files);
    const absent = ranks.map(({ file }) => file).filter(isProblem);
    if (inMesh > 0) found.push(...joinedCandidates(name, ranks, () => join(name, ranks)));
    // Files without DTensors are not joined, but their names still show that a rank is missing.
    else if (absent.length > 0) found.push(...joinedCandidates(name, ranks, async () => failWith(absent)));
  }
  return found;
}

/** 0 for a file that has no DTensor. */
async function meshSize(source: ByteSource): Promise<number> {
  const file = await readRankFile(source);
  const ranks = file.pickle.globals.some((name) => name.endsWith('.DTensor')) ? rankContents(file).ranks : 0;
  checkLimit('shards', ranks, source.path);
  return ranks;
}

function rankContents(file: RankFile): RankContents {
  const { archive, pickle } = file;
  const { path } = file.source;
  const contents = contentsOf(pickle.value, path, isDTensor);
  const pieces = contents.tensors.map(({ saved }) =>
    saved.kind === 'undecoded' && isDTensor(saved) ? pieceOf(saved, path) : undefined,
  );
  const locals = contents.tensors.map((tensor, index) => {
    const piece = pieces[index];
    if (typeof piece === 'object') return { ...tensor, saved: piece.local };
    return piece ? { ...tensor, saved: { ...tensor.saved, why: notDecoded(piece) } } : tensor;
  });
  const tensors = tensorsOf({ ...contents, tensors: locals }, pickle.place, slicesIn(archive, 'data'));
  const crcs = new Map<string, number | undefined>();
  for (const [index, { saved }] of contents.tensors.entries())
    if (saved.kind === 'view') crcs.set(tensors[index].name, archive.members.get(`data/${saved.storage.key}`)?.crc);
  const { metadata, problems } = globalsReport(pickle.globals, path);
  return {
    files: [listingOf(file, 'rank')],
    tensors: tensors.map((tensor, index) => {
      const piece = pieces[index];
      if (typeof piece !== 'object') return tensor;
      return { ...tensor, shape: piece.shape, slices: tensor.slices.map((slice) => ({ ...slice, ...piece.box })) };
    }),
    crcs,
    crcsWithout: (unread) => otherCrcsOf(archive, [['data', locals.filter((_, at) => !unread.has(tensors[at].name))]]),
    ranks: pieces.reduce((most: number, piece) => Math.max(most, typeof piece === 'object' ? piece.ranks : 1), 1),
    metadata: { ...metadataOf(contents), ...metadata },
    problems: [...unlistedProblems(pickle, contentsOf(pickle.value, path), path), ...problems],
  };
}

async function join(set: string, ranks: Shard[]): Promise<Checkpoint> {
  const { opened, stored, listing } = await openRanks(ranks, async (source) =>
    rankContents(await readRankFile(source)),
  );
  const present = opened.flatMap((one) => (isProblem(one) ? [] : one));
  const differing = differingCopies(present);
  for (const { rank, tensor } of stored) for (const slice of tensor.slices) slice.rank = rank;
  const byName = groupBy(
    stored.map(({ tensor }) => tensor),
    ({ name }) => name,
  );
  return {
    ...listing,
    tensors: Array.from(byName, ([name, pieces]) => joined(pieces, set, differing.has(name))),
    checksums: present.flatMap((one, at) => one.crcsWithout(at === 0 ? new Set() : differing)),
    problems: [...listing.problems, ...differenceProblems([...differing], set, listing.files[0].path)],
  };
}

/** What several ranks store is a replica, unless the copies are known to differ. The lowest rank's is read. */
function joined(pieces: Tensor[], set: string, differs: boolean): Tensor {
  const unread = pieces.find(({ dtype }) => dtype === 'opaque');
  if (unread) return unread;
  return joinRanks(
    differs ? pieces.map((piece, rank) => (rank === 0 ? piece : { ...piece, slices: [] })) : pieces,
    set,
  );
}

/** Nothing says that a plain tensor is the same on every rank, but the zips' checksums show it. */
function differingCopies([first, ...others]: RankContents[]): Set<string> {
  const differs = (name: string): boolean =>
    others.some(({ crcs }) => crcs.has(name) && crcs.get(name) !== first.crcs.get(name));
  return new Set([...first.crcs.keys()].filter(differs));
}

function differenceProblems(names: string[], set: string, shown: string): Problem[] {
  const message = `The ranks of ${set} hold different values for ${quotedList(names)}, and no placement says how to join them. Those of ${shown} are shown.`;
  return names.length > 0 ? [warning('index-mismatch', message)] : [];
}
