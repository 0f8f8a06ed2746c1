// Each rank saved its own DTensors, as verl does in `model_world_size_8_rank_0.pt` and so on.
import { joinRanks } from '../../../codecs/shards/join-ranks';
import { groupBy, indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { withoutCopyMark } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { checkLimit, limit } from '../../../core/model/limits';
import type { DeferredChecksum } from '../../../core/model/deferred-checksum';
import { isAbort, ProblemError, warning, type Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import { listed } from '../../../core/text/humanize';
import type { Candidate } from '../../format';
import { otherCrcsOf } from '../archive';
import { contentsOf, unlistedProblems } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import { notDecoded } from '../saved-tensor';
import { isDTensor, pieceOf } from './dtensor';
import { metadataOf } from '../../../codecs/pickle/contents';
import { tensorsOf } from './listing';
import {
  findRank,
  isProblem,
  listingOf,
  readRankFile,
  readRanks,
  sourcesOf,
  type Rank,
  type RankFile,
} from './rank-file';
import { slicesIn } from './zipped';

const RANK_NAME = /^(.*(?<![a-z])rank[_-]?)(\d{1,6})(\.(?:pt|pth|bin|ckpt))$/i;
const WORLD_SIZE = /world_size_(\d{1,6})_[^/]*$/i;

/** What one rank holds, with its pieces already in their places. */
interface RankContents extends Omit<Checkpoint, 'files'> {
  file: CheckpointFile;
  /** By name, for the tensors that are no DTensors: a sign of their values, which every rank should share. */
  marks: Map<string, string>;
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
    const inMesh = await meshSize(members.map(({ source }) => source));
    const worldSize = Number(WORLD_SIZE.exec(stem)?.[1] ?? 0);
    if (inMesh === 0 && (worldSize === 0 || worldSize > limit('shards'))) continue;
    const last = members.reduce((most, { digits }) => Math.max(most, Number(digits)), 0);
    const count = Math.max(inMesh, last + 1, worldSize);
    const width = members.reduce((least, { digits }) => Math.min(least, digits.length), Infinity);
    const padding = members.some(({ digits }) => /^0\d/.test(digits)) ? width : 0;
    const pathOf = (rank: number): string => stem + String(rank).padStart(padding, '0') + extension;
    const ranks = indices(count).map((rank) => findRank(pathOf(rank), rank, name, files));
    const roots = sourcesOf(ranks);
    const absent = ranks.map(({ file }) => file).filter(isProblem);
    if (roots.length === 0 || (inMesh === 0 && absent.length === 0)) continue;
    // Files without DTensors are not joined, but their names still show that a rank is missing.
    const refuse = (): Promise<never> => Promise.reject(new ProblemError(absent[0], absent.slice(1)));
    found.push({ name, roots, parts: [], joins: true, open: inMesh > 0 ? () => open(name, ranks) : refuse });
  }
  return found;
}

/** By the first file that can be read. It is 0 if that has no DTensor. */
async function meshSize(sources: ByteSource[]): Promise<number> {
  for (const source of sources) {
    try {
      const file = await readRankFile(source);
      const ranks = [...file.pickle.globals].some((name) => name.endsWith('.DTensor')) ? rankContents(file).ranks : 0;
      checkLimit('shards', ranks, source.path);
      return ranks;
    } catch (thrown) {
      // Opening that file says what is wrong with it.
      if (isAbort(thrown)) throw thrown;
    }
  }
  return 0;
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
  const marks = contents.tensors.flatMap(({ saved }, index): [string, string][] =>
    saved.kind === 'view' ? [[tensors[index].name, String(archive.members.get(`data/${saved.storage.key}`)?.crc)]] : [],
  );
  const { metadata, problems } = globalsReport(pickle.globals, path);
  return {
    file: listingOf(file, 'rank', 'unused'),
    tensors: tensors.map((tensor, index) => {
      const piece = pieces[index];
      if (typeof piece !== 'object') return tensor;
      return { ...tensor, shape: piece.shape, slices: tensor.slices.map((slice) => ({ ...slice, ...piece.box })) };
    }),
    marks: new Map(marks),
    crcsWithout: (unread) => otherCrcsOf(archive, [['data', locals.filter((_, at) => !unread.has(tensors[at].name))]]),
    ranks: pieces.reduce((most: number, piece) => Math.max(most, typeof piece === 'object' ? piece.ranks : 1), 1),
    metadata: { ...metadataOf(contents), ...metadata },
    problems: [...unlistedProblems(pickle, contentsOf(pickle.value, path), path), ...problems],
  };
}

async function open(name: string, ranks: Rank[]): Promise<Checkpoint> {
  const results = await readRanks(ranks, rankContents);
  const absent = results.filter(isProblem);
  const present = results.flatMap((held, rank) =>
    isProblem(held) ? [] : { ...held, file: { ...held.file, role: `rank ${rank} of ${ranks.length}` } },
  );
  if (present.length === 0) throw new ProblemError(absent[0], absent.slice(1));
  for (const [rank, held] of results.entries()) {
    if (!isProblem(held)) for (const { slices } of held.tensors) for (const slice of slices) slice.rank = rank;
  }
  const byName = groupBy(
    present.flatMap(({ tensors }) => tensors),
    (tensor) => tensor.name,
  );
  const unlike = unlikeCopies(present);
  return {
    files: present.map(({ file }) => file),
    tensors: Array.from(byName, ([own, pieces]) => joined(pieces, name, unlike.has(own))),
    metadata: present[0].metadata,
    checksums: present.flatMap((held, at) => held.crcsWithout(at === 0 ? new Set() : unlike)),
    problems: [...absent, ...present[0].problems, ...unlikeProblems([...unlike], name, present[0].file.path)],
  };
}

/** What several ranks store is a replica, unless it is known to be `unlike`. The lowest rank's is read. */
function joined(pieces: Tensor[], set: string, unlike: boolean): Tensor {
  const unread = pieces.find(({ dtype }) => dtype === 'opaque');
  if (unread) return unread;
  return joinRanks(unlike ? pieces.map((piece, rank) => (rank === 0 ? piece : { ...piece, slices: [] })) : pieces, set);
}

/** Nothing says that a plain tensor is the same on every rank, but the zips' checksums show it. */
function unlikeCopies([first, ...others]: RankContents[]): Set<string> {
  const differs = ([name, mark]: [string, string]): boolean =>
    others.some(({ marks }) => (marks.get(name) ?? mark) !== mark);
  return new Set([...first.marks].filter(differs).map(([name]) => name));
}

function unlikeProblems(unlike: string[], set: string, shown: string): Problem[] {
  const names = unlike.map((name) => `"${name}"`);
  const message = `The ranks of ${set} hold different values for ${listed(names)}, and no placement says how to join them. Those of ${shown} are shown.`;
  return names.length > 0 ? [warning('index-mismatch', message)] : [];
}
