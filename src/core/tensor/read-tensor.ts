import type { Job } from '../io/job';
import { intersect, offsetOf, rowMajorStrides, sameShape, volume, wholeBox, type Box, type Shape } from '../model/box';
import { allocateElements, type Elements } from './elements';
import { gather } from './gather';
import type { Slice, SliceData, Tensor } from '../model/tensor';
import { toProblem, type Problem } from '../model/problem';
import { forEachRun } from './strided-copy';
import { outermostFirst } from './tiling';

/** Shorter runs are quicker to read in file order, and to rearrange. */
const MIN_RUN_VALUES = 2 ** 16;

export interface BoxValues {
  elements: Elements;
  /** For each element, how many slices gave it. Only an element with exactly one is a value. */
  sources: Uint8Array;
  /** Why slices that lie in the box gave nothing. */
  faults: Problem[];
}

type FilePosition = Pick<Slice, 'file' | 'offset'>;

export function comparePlaces(a: FilePosition, b: FilePosition): number {
  return a.file === b.file ? a.offset - b.offset : a.file < b.file ? -1 : 1;
}

/** Neighbours in a file share reads and blocks, which any other order would fetch again and again. */
export function inFileOrder(slices: readonly Slice[]): readonly Slice[] {
  return slices.length > 1 ? slices.toSorted(comparePlaces) : slices;
}

/** Reads a box, which the caller keeps small, in row-major order. It tolerates gaps, overlaps and damage. */
export async function readBox(tensor: Tensor, box: Box): Promise<BoxValues> {
  const target = { ...box, elements: allocateElements(tensor.dtype, volume(box.size)) };
  const sources = new Uint8Array(volume(box.size));
  const strides = rowMajorStrides(box.size);
  const faults: Problem[] = [];
  const mark = ({ start, size }: Box): void =>
    forEachRun(size, offsetOf(start, box.start, strides), strides, (first, end, step) => {
      for (let at = first; at < end; at += step) sources[at] = sources[at] ? 2 : 1;
    });
  for (const slice of inFileOrder(tensor.slices)) {
    const part = intersect(slice, box);
    if (!part) continue;
    try {
      await gather(tensor.dtype, { ...slice, data: await slice.open() }, part, target, mark);
      if (slice.fault) faults.push(slice.fault);
    } catch (thrown) {
      faults.push(toProblem(thrown, `Tensor "${tensor.name}"`));
    }
  }
  return { elements: target.elements, sources, faults };
}

/**
 * All of a box in row-major order, in bounded memory. The slices must not overlap. It throws rather than leave a hole.
 * `job` lets it be stopped before it has anything to give.
 */
export async function* streamRowMajor(
  tensor: Tensor,
  box = wholeBox(tensor.shape),
  job?: Pick<Job, 'step'>,
): AsyncGenerator<Elements> {
  const count = volume(box.size);
  const slices = inFileOrder(tensor.slices).filter((slice) => intersect(slice, box));
  const opened = new Map<Slice, SliceData>();
  if (slices.length === 1 && !slices[0].fault && volume(slices[0].size) === count && fitsWithin(slices[0], box)) {
    const data = await slices[0].open();
    if (isRowMajor(box.size, data.strides)) return yield* data.read(0, count);
    opened.set(slices[0], data);
  }
  const runs = runsOfRows(slices, box);
  if (runs) {
    for (const slice of runs) yield* streamRowMajor({ ...tensor, slices: [slice] }, slice, job);
    return;
  }
  // Most checkpoints never need it.
  const { RowMajorBands } = await import('./row-major-bands');
  yield* new RowMajorBands(tensor, box, slices, opened).stream(job);
}

/** The slices from the top down, if each is a long run of whole rows and together they are the box. Ranks often cut so. */
function runsOfRows(slices: readonly Slice[], box: Box): Slice[] | undefined {
  if (slices.length < 2 || volume(box.size) < slices.length * MIN_RUN_VALUES) return undefined;
  const runs = slices.toSorted((a, b) => a.start[0] - b.start[0]);
  let next = box.start[0];
  for (const { start, size } of runs) {
    if (!sameShape(start, box.start.with(0, next)) || !sameShape(size.slice(1), box.size.slice(1))) return undefined;
    next += size[0];
  }
  return next === box.start[0] + box.size[0] ? runs : undefined;
}

function fitsWithin(inner: Box, outer: Box): boolean {
  return volume(intersect(inner, outer)?.size ?? [0]) === volume(inner.size);
}

/** Each of a slice's values once, in whichever order is fastest. Of a slice that is cut short, those that are there. */
export function streamUnordered(tensor: Tensor, slice: Slice, data: SliceData): AsyncIterable<Elements> | [] {
  const count = volume(slice.size);
  if (count === 0 || isDense(slice.size, data.strides)) return data.read(0, data.available ?? count);
  return slice.fault ? [] : streamRowMajor({ ...tensor, slices: [slice] }, slice);
}

/** The axes in the order in which `streamUnordered` goes through them, the outermost first. */
export function streamedAxes({ size }: Slice, { strides }: SliceData): number[] {
  return strides && isDense(size, strides) ? outermostFirst(strides) : size.map((_, axis) => axis);
}

/** Whether `streamUnordered` gives the tensor's values in row-major order. */
export async function isStoredRowMajor({ slices }: Tensor): Promise<boolean> {
  return slices.length === 1 && isRowMajor(slices[0].size, (await slices[0].open()).strides);
}

function isRowMajor(size: Shape, strides: Shape | undefined): boolean {
  return !strides || rowMajorStrides(size).every((stride, axis) => size[axis] === 1 || strides[axis] === stride);
}

/** Whether the strides only reorder the axes, so that every stored element is used once. */
export function isDense(size: Shape, strides: Shape | undefined): boolean {
  if (!strides) return true;
  const axes = outermostFirst(strides);
  return isRowMajor(
    axes.map((axis) => size[axis]),
    axes.map((axis) => strides[axis]),
  );
}
