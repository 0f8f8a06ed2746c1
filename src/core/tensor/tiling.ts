// Two ways to cut a box of a tensor into pieces that fit in memory: in row-major order, and as it is stored.
import { indices } from '../collections';
import {
  bandsOf,
  intersect,
  offsetOf,
  rowMajorStrides,
  spanOf,
  splitBox,
  volume,
  type Box,
  type Shape,
} from '../model/box';

/** The most that is held of a tensor that is put in another order. */
export const BAND_BYTES = 16 * 2 ** 20;

/** A box, and the slices that reach into it, in the order in which they were given. */
export interface Piece<Stored extends Box> extends Box {
  slices: Stored[];
}

/** A slice's strides, in elements. */
export type StridesOf = (slice: Box) => Shape;

export function outermostFirst(strides: Shape): number[] {
  return indices(strides.length).sort((a, b) => strides[b] - strides[a]);
}

/** Assumes that all slices have the axis order of this one, so that they need not be opened. */
export function stridesLike(known: Box, strides: Shape): StridesOf {
  const order = outermostFirst(strides);
  return (slice) => {
    if (slice === known) return strides;
    const ordered = rowMajorStrides(order.map((axis) => slice.size[axis]));
    return slice.size.map((_, axis) => ordered[order.indexOf(axis)]);
  };
}

/** Pieces that follow one another in row-major order. A slice is looked at only from its first band to its last. */
export function* bandsWith<Stored extends Box>(
  box: Box,
  slices: readonly Stored[],
  max: number,
): Generator<Piece<Stored>> {
  const strides = rowMajorStrides(box.size);
  const waiting = slices
    .flatMap((slice, rank) => {
      const part = intersect(slice, box);
      const first = part ? offsetOf(part.start, box.start, strides) : 0;
      return part ? [{ slice, rank, first, end: first + spanOf(part.size, strides) }] : [];
    })
    .sort((a, b) => b.first - a.first);
  let reached: typeof waiting = [];
  let end = 0;
  for (const band of bandsOf(box, max)) {
    const first = end;
    end += volume(band.size);
    reached = reached.filter((slice) => slice.end > first);
    for (let next = waiting.at(-1); next && next.first < end; next = waiting.at(-1))
      reached.push(...waiting.splice(-1));
    reached.sort((a, b) => a.rank - b.rank);
    yield { ...band, slices: reached.flatMap(({ slice }) => (intersect(slice, band) ? slice : [])) };
  }
}

/** Pieces that are whole slices, or long stretches of one slice in the order in which those are stored. */
export function* tilesWith<Stored extends Box>(
  box: Box,
  all: readonly Stored[],
  max: number,
  stridesOf: StridesOf,
): Generator<Piece<Stored>> {
  const slices = all.filter((slice) => intersect(slice, box));
  if (volume(box.size) <= max) return yield { ...box, slices };
  const [axis, at] = cutBetween(slices, box) ?? cutAcross(box, stridesOf(slices.at(0) ?? box));
  for (const half of splitBox(box, axis, at)) yield* tilesWith(half, slices, max, stridesOf);
}

/** At the median edge of the slices, on the axis where that goes through the fewest. */
function cutBetween(slices: Box[], box: Box): [axis: number, at: number] | undefined {
  const cuts = box.start.flatMap((from, axis) => {
    const edges = Float64Array.from(slices, ({ start }) => start[axis]).filter((edge) => edge > from);
    if (edges.length === 0) return [];
    const at = edges.sort()[edges.length >> 1];
    const crossed = slices.filter(({ start, size }) => start[axis] < at && at < start[axis] + size[axis]).length;
    return [{ axis, at, crossed }];
  });
  const best = cuts.sort((a, b) => a.crossed - b.crossed).at(0);
  return best && [best.axis, best.at];
}

function cutAcross({ start, size }: Box, strides: Shape): [axis: number, at: number] {
  const axis = outermostFirst(strides).find((candidate) => size[candidate] > 1) ?? 0;
  return [axis, start[axis] + Math.floor(size[axis] / 2)];
}

/**
 * About how many stored elements are read in vain to fill these pieces, if each jump through a slice costs as much as
 * reading up to `jump` of them. It stops counting past `enough`.
 */
export function wastedOn(pieces: Iterable<Piece<Box>>, stridesOf: StridesOf, jump: number, enough = Infinity): number {
  let wasted = 0;
  for (const piece of pieces) {
    for (const slice of piece.slices) {
      const { size } = intersect(slice, piece) ?? piece;
      const strides = stridesOf(slice);
      const [count, span] = [volume(size), spanOf(size, strides)];
      let run = 1;
      for (const axis of outermostFirst(strides).reverse()) if (strides[axis] === run) run *= size[axis];
      wasted += Math.max(0, Math.min(span - count, (count / run - 1) * jump));
      wasted += Math.min(spanOf(slice.size, strides) - span, jump);
      if (wasted > enough) return wasted;
    }
  }
  return wasted;
}
