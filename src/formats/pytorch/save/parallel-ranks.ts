// What the joins of tensor-parallel ranks share. Each rank's file is a torch.save with its own piece of every weight.
import { joinRanks } from '../../../codecs/shards/join-ranks';
import { mapConcurrently } from '../../../core/io/concurrently';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { isAbort, ProblemError, toProblem, warning, type Problem } from '../../../core/model/problem';
import { storedBytes, type Tensor } from '../../../core/model/tensor';
import { opaqueTensor, unreadableSlice } from '../../../core/tensor/plain-slice';
import { isProblem, type Rank } from './rank-file';

export type OpenFile = (source: ByteSource) => Promise<Checkpoint>;

/** The axis along which ranks cut a tensor, or that each has a copy. */
export type Split = number | 'copied' | 'unknown';

/** The first of these files that opens. Opening the others says what is wrong with them. */
export async function firstThatOpens(sources: ByteSource[], open: OpenFile): Promise<Checkpoint | undefined> {
  for (const source of sources) {
    try {
      return await open(source);
    } catch (thrown) {
      if (isAbort(thrown)) throw thrown;
    }
  }
  return undefined;
}

/** Each rank's contents, or why there are none. Throws if no rank opens. */
export async function openRanks(ranks: Rank[], open: OpenFile): Promise<(Checkpoint | Problem)[]> {
  const opened = await mapConcurrently(ranks, async ({ path, file }) =>
    'stream' in file ? open(file).catch((thrown: unknown) => ({ file: path, ...toProblem(thrown, path) })) : file,
  );
  if (opened.every(isProblem)) throw new ProblemError(opened[0], opened.slice(1));
  return opened;
}

export interface Piece {
  rank: number;
  /** Its position along the axis that is cut. */
  share: number;
  tensor: Tensor;
}

/** One tensor from its pieces. `absent` says why a share of `shares` has none. */
export function joinPieces(
  name: string,
  pieces: Piece[],
  split: Split,
  { shares, set, absent }: { shares: number; set: string; absent: (share: number) => Problem | undefined },
): Tensor {
  const [{ tensor: first }] = pieces;
  if (split === 'unknown' && shares > 1) {
    const why = warning(
      'unsupported',
      `It is not known how the ranks of ${set} share some tensors. Open a rank's file.`,
    );
    return opaqueTensor(name, first.dtype, first.shape, storedBytes(first), why);
  }
  const axis = typeof split === 'number' && split < first.shape.length ? split : undefined;
  const startOf = (share: number): number[] => first.shape.map((length, at) => (at === axis ? share * length : 0));
  const placed = pieces.map(({ rank, share, tensor }): Tensor => ({
    ...tensor,
    name,
    tiedTo: undefined,
    shape: tensor.shape.map((length, at) => (at === axis ? shares * length : length)),
    slices: tensor.slices.map((slice) => ({ ...slice, rank, start: startOf(share) })),
  }));
  const joined = joinRanks(placed, set);
  for (let share = 0; axis !== undefined && share < shares; share++) {
    const fault = pieces.some((piece) => piece.share === share) ? undefined : absent(share);
    if (fault)
      joined.slices.push(unreadableSlice({ start: startOf(share), size: first.shape }, fault.file ?? '', 0, fault));
  }
  return joined;
}

/** All but the tensors. What every rank's file says alike is taken from the first. */
export function joinedListing(opened: (Checkpoint | Problem)[]): Omit<Checkpoint, 'tensors'> {
  const present = opened.flatMap((one, rank) => (isProblem(one) ? [] : { ...one, rank }));
  const errors = present.slice(1).flatMap(({ problems }) => problems.filter(({ severity }) => severity === 'error'));
  return {
    files: present.flatMap(({ files, rank }) =>
      files.map((file) => ({ ...file, role: `rank ${rank} of ${opened.length}` })),
    ),
    metadata: present[0].metadata,
    checksums: present.flatMap(({ checksums = [] }) => checksums),
    problems: [...opened.filter(isProblem), ...present[0].problems, ...errors],
  };
}
