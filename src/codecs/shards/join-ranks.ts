import { groupBy } from '../../core/collections';
import { sameShape, volume, type Box } from '../../core/model/box';
import { error } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { unreadableSlice } from '../../core/tensor/plain-slice';

/** One tensor from each rank's piece of it. The pieces have the whole tensor's shape, and come lowest rank first. */
export function joinRanks(pieces: Tensor[], checkpoint: string): Tensor {
  const [first] = pieces;
  if (pieces.some(({ dtype, shape }) => dtype !== first.dtype || !sameShape(shape, first.shape))) {
    const message = `The ranks of ${checkpoint} disagree on a type or a shape. Their files may be from different saves.`;
    const fault = error('index-mismatch', message);
    return { ...first, slices: first.slices.map((slice) => unreadableSlice(slice, slice.file, slice.bytes, fault)) };
  }
  const slices = pieces.flatMap((piece) => piece.slices).filter(({ size }) => volume(size) > 0);
  return slices.length > 0 ? { ...first, slices: withReplicas(slices) } : first;
}

/** One part for each box: the first, with the others as its replicas. */
export function withReplicas<Part extends Box & { replicas?: Part[] }>(parts: Part[]): Part[] {
  const byBox = groupBy(parts, ({ start, size }) => [start, size].join(' '));
  return Array.from(byBox.values(), ([first, ...replicas]) => (replicas.length > 0 ? { ...first, replicas } : first));
}
