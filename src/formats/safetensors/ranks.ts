// PyTorch's distributed checkpoint as safetensors: each rank writes its pieces under the names of the whole tensors.
// https://github.com/pytorch/pytorch/blob/main/torch/distributed/checkpoint/hf_storage.py
import * as v from 'valibot';
import { mergeShards } from '../../codecs/shards/merge';
import { joinRanks } from '../../codecs/shards/join-ranks';
import type { Shard } from '../../codecs/shards/shard';
import { parseJson } from '../../codecs/text/json';
import { groupBy, indices } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { withoutCopyMark } from '../../core/io/paths';
import { checkedShape } from '../../core/model/box';
import type { Checkpoint, Unchecked } from '../../core/model/checkpoint';
import { error, fail, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import type { Candidate } from '../format';

const INFO_KEY = 'DCP_SHARDING_INFO';
const RANK_FILE = /^(.*\/|)shard-(\d{5})-(model-)(\d{5})(-of-(\d{5})\.safetensors)$/i;
const Piece = v.object({ saved_offsets: v.array(v.pipe(v.number(), v.safeInteger(), v.minValue(0))) });

type Open = (source: ByteSource) => Promise<Checkpoint>;

/** Ranks and files count from 1. */
interface RankFile {
  source: ByteSource;
  rank: number;
  number: number;
  count: number;
  /** That of the whole checkpoint. */
  name: string;
  pathOf(rank: number, number: number): string;
}

function parseName(source: ByteSource): RankFile | undefined {
  const match = RANK_FILE.exec(withoutCopyMark(source.path));
  if (!match) return undefined;
  const [, folder, rank, stem, number, ending, count] = match;
  const digits = (value: number): string => String(value).padStart(5, '0');
  const pathOf: RankFile['pathOf'] = (r, n) => `${folder}shard-${digits(r)}-${stem}${digits(n)}${ending}`;
  const name = `${folder}shard-*-${stem}*${ending}`;
  return { source, rank: Number(rank), number: Number(number), count: Number(count), name, pathOf };
}

export function isRankFile(source: ByteSource): boolean {
  return parseName(source) !== undefined;
}

export function findRankSets(sources: ByteSource[], files: FileFinder, open: Open): Candidate[] {
  const named = sources.flatMap((source) => parseName(source) ?? []);
  return [...groupBy(named, ({ name }) => files.keyOf(name)).values()].map((members) => ({
    name: members[0].name,
    roots: members.map(({ source }) => source),
    parts: [],
    open: () => openRanks(members, files, open),
  }));
}

/** Moves each tensor of a file to where its `saved_offsets` put it. What lies before it is missing. */
export function withPiecesPlaced(checkpoint: Checkpoint, file: string): Checkpoint {
  const text = checkpoint.metadata[INFO_KEY];
  if (typeof text !== 'string') return checkpoint;
  const subject = `The ${INFO_KEY} of ${file}`;
  const pieces = new Map(Object.entries(parseJson(text, subject) ?? {}));
  const tensors = checkpoint.tensors.map((tensor): Tensor => {
    if (!pieces.has(tensor.name)) return tensor;
    const piece = v.safeParse(Piece, pieces.get(tensor.name));
    if (!piece.success)
      return fail('corrupt', `${subject} is damaged: it has no place for "${tensor.name}".`, { file });
    const start = piece.output.saved_offsets;
    if (start.every((offset) => offset === 0)) return tensor;
    if (start.length !== tensor.shape.length) {
      return fail('corrupt', `${subject} is damaged: its place for "${tensor.name}" has other axes.`, { file });
    }
    const shape = checkedShape(
      tensor.shape.map((length, axis) => start[axis] + length),
      subject,
    );
    return { ...tensor, shape, slices: tensor.slices.map((slice) => ({ ...slice, start })) };
  });
  return { ...checkpoint, tensors };
}

async function openRanks(members: RankFile[], files: FileFinder, open: Open): Promise<Checkpoint> {
  const [first] = members;
  const { name } = first;
  const ranks = members.reduce((last, { rank }) => Math.max(last, rank), 0);
  // A rank writes only the files for which it has pieces, but each rank and each file should be there at least once.
  const [hasRank, hasNumber] = [new Set(members.map(({ rank }) => rank)), new Set(members.map(({ number }) => number))];
  const absent = new Set([
    ...indices(ranks).flatMap((index) => (hasRank.has(index + 1) ? [] : first.pathOf(index + 1, first.number))),
    ...indices(first.count).flatMap((index) => (hasNumber.has(index + 1) ? [] : first.pathOf(first.rank, index + 1))),
  ]);
  // Where files cannot be listed, asking for them is what fetches them. Each round doubles the ranks.
  for (const path of [...absent, ...members.map(({ rank, number }) => first.pathOf(rank + ranks, number))])
    files.find(path);
  const shards: Shard[] = [
    ...members.map(({ source }) => ({ path: source.path, file: source })),
    ...[...absent].map((path) => ({ path, file: files.whyAbsent(path, name) })),
  ];
  const all = await mergeShards({ name, shards, metadata: {} }, open);
  return {
    ...all,
    tensors: [...groupBy(all.tensors, (piece) => piece.name).values()].map((pieces) => joined(pieces, name)),
    metadata: Object.fromEntries(Object.entries(all.metadata).filter(([key]) => !key.startsWith(INFO_KEY))),
    problems: ranks > 1 ? all.problems : [...all.problems, onlyFirstRank(first)],
    unchecked: [...(all.unchecked ?? []), ...(ranks > 1 ? [rankCountUnknown(first, ranks)] : [])],
  };
}

/** The whole shape is stored nowhere, so it is the furthest that any piece reaches. */
function joined(pieces: Tensor[], set: string): Tensor {
  const [first] = pieces;
  const filled = pieces.flatMap((piece) => piece.slices).filter(({ size }) => !size.includes(0));
  if (pieces.some(({ shape }) => shape.length !== first.shape.length)) return joinRanks(pieces, set);
  const reach = first.shape.map((_, axis) =>
    filled.reduce((end, { start, size }) => Math.max(end, start[axis] + size[axis]), 0),
  );
  const shape = filled.length > 0 ? checkedShape(reach, `Tensor "${first.name}" of ${set}`) : first.shape;
  return joinRanks(
    pieces.map((piece) => ({ ...piece, shape })),
    set,
  );
}

function rankCountUnknown({ name }: RankFile, ranks: number): Unchecked {
  const reason = `${name} does not record its shapes or its number of ranks. The shapes shown are those of ${ranks} ranks' pieces, and are too small if the job had more.`;
  return { name: 'ranks', reason };
}

function onlyFirstRank(first: RankFile): Problem {
  const file = first.pathOf(2, first.number);
  const message = `${first.source.path} holds only the first rank's pieces of a distributed checkpoint, so its tensors may be parts of larger ones. Add the other ranks' files, such as ${file}. If one process saved it all, remove "shard-00001-" from the name.`;
  return error('missing-file', message, { file });
}
