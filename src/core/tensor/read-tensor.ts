import type { Job } from '../io/job';
import {
  boxesOfRange,
  intersect,
  offsetOf,
  rowMajorStrides,
  sameShape,
  volume,
  wholeBox,
  type Box,
  type Shape,
} from '../model/box';
import { toProblem, type Problem } from '../model/problem';
import type { Slice, SliceData, Tensor } from '../model/tensor';
import { BoxReader } from './box-reader';
import { allocateElements, numericBytes, type Elements } from './elements';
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

function slicesIn({ slices }: Tensor, box: Box): readonly Slice[] {
  return inFileOrder(slices.filter((slice) => intersect(slice, box)));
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
  for (const slice of slicesIn(tensor, box)) {
    try {
      await new BoxReader(tensor).copy(slice, target, mark);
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
export function streamRowMajor(
  tensor: Tensor,
  box = wholeBox(tensor.shape),
  job?: Pick<Job, 'step'>,
): AsyncGenerator<Elements> {
  return streamBox(new BoxReader(tensor), box, slicesIn(tensor, box), job);
}

/** The same for a tensor of numbers, from one row-major position up to another. */
export async function* streamRange(tensor: Tensor, start: number, end: number): AsyncGenerator<Uint8Array> {
  const reader = new BoxReader(tensor);
  for (const box of boxesOfRange(wholeBox(tensor.shape), start, end))
    for await (const run of streamBox(reader, box, slicesIn(tensor, box))) yield numericBytes(run);
}

async function* streamBox(
  reader: BoxReader,
  box: Box,
  slices: readonly Slice[],
  job?: Pick<Job, 'step'>,
): AsyncGenerator<Elements> {
  const [slice, count] = [slices[0], volume(box.size)];
  if (slices.length === 1 && !slice.fault && volume(intersect(slice, box)?.size ?? [0]) === count) {
    const data = await reader.open(slice);
    const strides = data.strides ?? rowMajorStrides(slice.size);
    const first = offsetOf(box.start, slice.start, strides);
    // One stretch of what is stored needs no copy.
    if (isRowMajor(box.size, strides)) return yield* data.read(first, first + count);
  }
  const runs = runsOfRows(slices, box);
  if (runs) {
    for (const run of runs) yield* streamBox(new BoxReader(reader.tensor), run, [run.slice], job);
    return;
  }
  // Most checkpoints never need it.
  const { RowMajorBands } = await import('./row-major-bands');
  yield* new RowMajorBands(reader, box, slices).stream(job);
}

/** The slices' parts of the box from the top down, if each is a long run of whole rows. Ranks often cut so. */
function runsOfRows(slices: readonly Slice[], box: Box): (Box & { slice: Slice })[] | undefined {
  if (slices.length < 2 || volume(box.size) < slices.length * MIN_RUN_VALUES) return undefined;
  const runs = slices.map((slice) => ({ ...(intersect(slice, box) ?? slice), slice }));
  let next = box.start[0];
  for (const { start, size } of runs.sort((a, b) => a.start[0] - b.start[0])) {
    if (!sameShape(start, box.start.with(0, next)) || !sameShape(size.slice(1), box.size.slice(1))) return undefined;
    next += size[0];
  }
  return next === box.start[0] + box.size[0] ? runs : undefined;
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
