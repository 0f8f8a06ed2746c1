// Tensor parallelism: each rank has an equal piece of every weight, and only the weight's name tells the axis.
import { joinRanks } from '../../../codecs/shards/join-ranks';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { warning, type Problem } from '../../../core/model/problem';
import { storedBytes, type Tensor } from '../../../core/model/tensor';
import { opaqueTensor, unreadableSlice } from '../../../core/tensor/plain-slice';
import type { RankTensor } from './ranks';

export type OpenFile = (source: ByteSource) => Promise<Checkpoint>;

/** The axis along which ranks cut a tensor, or that each has a copy. */
export type Split = number | 'copied' | 'unknown';

export interface Piece extends RankTensor {
  /** Its position along the axis that is cut. */
  part: number;
}

/** One tensor from its pieces. `absent` says why a part of `parts` has none. */
export function joinPieces(
  name: string,
  pieces: Piece[],
  split: Split,
  { parts, set, absent }: { parts: number; set: string; absent: (part: number) => Problem | undefined },
): Tensor {
  const [{ tensor: first }] = pieces;
  if (split === 'unknown' && parts > 1) {
    const why = warning(
      'unsupported',
      `It is not known how the ranks of ${set} part some tensors. Open a rank's file.`,
    );
    return opaqueTensor(name, first.dtype, first.shape, storedBytes(first), why);
  }
  const axis = typeof split === 'number' && split < first.shape.length ? split : undefined;
  const startOf = (part: number): number[] => first.shape.map((length, at) => (at === axis ? part * length : 0));
  const placed = pieces.map(({ rank, part, tensor }): Tensor => ({
    ...tensor,
    name,
    tiedTo: undefined,
    shape: tensor.shape.map((length, at) => (at === axis ? parts * length : length)),
    slices: tensor.slices.map((slice) => ({ ...slice, rank, start: startOf(part) })),
  }));
  const joined = joinRanks(placed, set);
  for (let part = 0; axis !== undefined && part < parts; part++) {
    const fault = pieces.some((piece) => piece.part === part) ? undefined : absent(part);
    if (fault)
      joined.slices.push(unreadableSlice({ start: startOf(part), size: first.shape }, fault.file ?? '', 0, fault));
  }
  return joined;
}
