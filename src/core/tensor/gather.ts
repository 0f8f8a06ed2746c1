import { sumOf } from '../collections';
import { offsetOf, rowMajorStrides, spanOf, splitBox, volume, type Box } from '../model/box';
import { bytesOf, type DType } from '../model/dtype';
import { allocateElements, countElements, type Elements } from './elements';
import type { Slice, SliceData } from '../model/tensor';
import { stridedCopy } from './strided-copy';
import { outermostFirst } from './tiling';

const MAX_SPAN_BYTES = 2 ** 20;
/** Unwanted bytes between two rows are read, not skipped, up to this many: a new read costs more. */
const MAX_GAP_BYTES = 32 * 1024;
/** Strings have no fixed size; this stands in for it when sizing reads. */
const STRING_BYTES = 256;

export function planningBytes(dtype: DType): number {
  return bytesOf(dtype) || STRING_BYTES;
}

/** What an element takes in these slices, which for a string is a mean. */
export function meanBytes(dtype: DType, slices: readonly Slice[]): number {
  if (dtype !== 'string') return bytesOf(dtype);
  const count = sumOf(slices, ({ size }) => volume(size));
  return Math.max(count && sumOf(slices, ({ bytes }) => bytes) / count, 1);
}

/** What to allow for it in memory. */
export function heldBytes(dtype: DType, slices: readonly Slice[]): number {
  return Math.max(planningBytes(dtype), meanBytes(dtype, slices));
}

/** Row-major elements of a box of a tensor. */
export interface BoxBuffer extends Box {
  elements: Elements;
}

/**
 * Copies `part` of an open slice into `target`, whatever the slice's strides. It reads a dense enough part in one piece,
 * and halves any other along its outermost stored axis, so that reads are bounded and move forward through the file.
 * `onCopied` hears of each box that arrived; one past the end of a cut file does not.
 */
export async function gather(
  dtype: DType,
  slice: Box & { data: SliceData },
  part: Box,
  target: BoxBuffer,
  onCopied?: (box: Box) => void,
): Promise<void> {
  const strides = slice.data.strides ?? rowMajorStrides(slice.size);
  const available = slice.data.available ?? Infinity;
  const targetStrides = rowMajorStrides(target.size);
  if (slice.data.readPart) {
    for await (const piece of slice.data.readPart(part)) {
      const offset = offsetOf(piece.start, target.start, targetStrides);
      const from = { data: piece.elements, offset: 0, strides: piece.strides };
      stridedCopy(piece.size, bytesOf(dtype), from, { data: target.elements, offset, strides: targetStrides });
    }
    return onCopied?.(part);
  }
  const unit = planningBytes(dtype);
  const axes = outermostFirst(strides);
  let scratch = allocateElements(dtype, 0);

  const visit = async (box: Box): Promise<void> => {
    const first = offsetOf(box.start, slice.start, strides);
    if (first >= available) return;
    const span = spanOf(box.size, strides);
    const axis = axes.find((candidate) => box.size[candidate] > 1);
    const wasteful = axis !== undefined && (span - volume(box.size)) * unit > box.size[axis] * MAX_GAP_BYTES;
    if (axis !== undefined && (wasteful || span * unit > MAX_SPAN_BYTES || first + span > available)) {
      for (const half of splitBox(box, axis, box.start[axis] + Math.floor(box.size[axis] / 2))) await visit(half);
      return;
    }
    const to = {
      data: target.elements,
      offset: offsetOf(box.start, target.start, targetStrides),
      strides: targetStrides,
    };
    const sameLayout = box.size.every((length, i) => length === 1 || strides[i] === targetStrides[i]);
    if (sameLayout && span === volume(box.size)) {
      await collect(dtype, slice.data.read(first, first + span), to.data, to.offset);
    } else {
      if (countElements(dtype, scratch) < span) scratch = allocateElements(dtype, span);
      await collect(dtype, slice.data.read(first, first + span), scratch, 0);
      stridedCopy(box.size, bytesOf(dtype), { data: scratch, offset: 0, strides }, to);
    }
    onCopied?.(box);
  };
  await visit(part);
}

async function collect(dtype: DType, runs: AsyncIterable<Elements>, into: Elements, at: number): Promise<void> {
  for await (const run of runs) {
    const count = countElements(dtype, run);
    stridedCopy(
      [count],
      bytesOf(dtype),
      { data: run, offset: 0, strides: [1] },
      { data: into, offset: at, strides: [1] },
    );
    at += count;
  }
}
