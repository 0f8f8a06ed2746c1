import { checkLimit } from './limits';
import { fail } from './problem';

export type Shape = readonly number[];

/** A rectangular part of a tensor, with one start and one size an axis. */
export interface Box {
  start: Shape;
  size: Shape;
}

export function volume(size: Shape): number {
  let product = 1;
  for (let axis = 0; axis < size.length; axis++) {
    // Lengths before a 0 may overflow.
    if (size[axis] === 0) return 0;
    product *= size[axis];
  }
  return product;
}

/** Returns a shape that a file declares, once it is known to be one that arithmetic can handle. */
export function checkedShape(shape: Shape, subject: string): Shape {
  checkLimit('rank', shape.length, subject);
  if (!shape.every((length) => Number.isSafeInteger(length) && length >= 0)) {
    fail('corrupt', `${subject} has the impossible shape ${shapeText(shape)}.`);
  }
  checkLimit('values', volume(shape), subject);
  return shape;
}

/** By rank. A list of a million tensors would otherwise hold a million of these. */
const origins: Shape[] = [];

export function wholeBox(shape: Shape): Box {
  return { start: (origins[shape.length] ??= shape.map(() => 0)), size: shape };
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((length, axis) => length === b[axis]);
}

export function fitsIn({ start, size }: Box, shape: Shape): boolean {
  return (
    start.length === shape.length &&
    size.length === shape.length &&
    shape.every((length, axis) => start[axis] >= 0 && size[axis] >= 0 && start[axis] + size[axis] <= length)
  );
}

/** What two boxes share, or undefined if that is nothing. */
export function intersect(a: Box, b: Box): Box | undefined {
  const start: number[] = [];
  const size: number[] = [];
  for (let axis = 0; axis < a.start.length; axis++) {
    const from = Math.max(a.start[axis], b.start[axis]);
    const to = Math.min(a.start[axis] + a.size[axis], b.start[axis] + b.size[axis]);
    if (to <= from) return undefined;
    start.push(from);
    size.push(to - from);
  }
  return { start, size };
}

/** The two parts of a box on either side of position `at` along an axis. */
export function splitBox({ start, size }: Box, axis: number, at: number): [Box, Box] {
  return [
    { start, size: size.with(axis, at - start[axis]) },
    { start: start.with(axis, at), size: size.with(axis, start[axis] + size[axis] - at) },
  ];
}

export function rowMajorStrides(shape: Shape): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 2; axis >= 0; axis--) strides[axis] = strides[axis + 1] * shape[axis + 1];
  return strides;
}

/** Where `position` lies in storage that has these strides and begins at `origin`. */
export function offsetOf(position: Shape, origin: Shape, strides: Shape): number {
  return position.reduce((offset, index, axis) => offset + (index - origin[axis]) * strides[axis], 0);
}

/** Stored elements from a box's first to its last, both included. */
export function spanOf(size: Shape, strides: Shape): number {
  return volume(size) === 0 ? 0 : size.reduce((span, length, axis) => span + (length - 1) * strides[axis], 1);
}

/** Cuts a box into pieces of at most `max` elements which, one after another, are in row-major order. */
export function* bandsOf(box: Box, max: number): Generator<Box> {
  const count = volume(box.size);
  if (count === 0) return;
  if (count <= max) return yield box;
  const axis = box.size.findIndex((length) => length > 1);
  const step = Math.max(1, Math.floor(max / (count / box.size[axis])));
  for (let done = 0; done < box.size[axis]; done += step) {
    const start = box.start.with(axis, box.start[axis] + done);
    yield* bandsOf({ start, size: box.size.with(axis, Math.min(step, box.size[axis] - done)) }, max);
  }
}

/** The position of the element that comes at `index` in row-major order. */
export function positionOf(index: number, shape: Shape): Shape {
  return rowMajorStrides(shape).map((stride, axis) => Math.floor(index / stride) % shape[axis]);
}

/** The fewest boxes that make up a box's row-major elements from `first` up to `end`, in order. */
export function* boxesOfRange({ start, size }: Box, first: number, end: number): Generator<Box> {
  if (size.length === 0) return yield* first < end ? [{ start, size }] : [];
  const strides = rowMajorStrides(size);
  while (first < end) {
    const position = positionOf(first, size);
    const axis = strides.findIndex((stride) => first % stride === 0 && first + stride <= end);
    const steps = Math.min(Math.floor((end - first) / strides[axis]), size[axis] - position[axis]);
    yield {
      start: position.map((at, other) => start[other] + at),
      size: size.map((length, other) => (other < axis ? 1 : other === axis ? steps : length)),
    };
    first += steps * strides[axis];
  }
}

/** The one of a whole tensor's bands that has the element at `index`, found without going through the others. */
export function bandAround(shape: Shape, index: number, max: number): Box {
  const position = positionOf(index, shape);
  const strides = rowMajorStrides(shape);
  const steps = strides.map((stride) => Math.max(1, Math.floor(max / stride)));
  const start = position.map((at, axis) => at - (at % steps[axis]));
  return { start, size: shape.map((length, axis) => Math.min(steps[axis], length - start[axis])) };
}

export function shapeText(shape: Shape): string {
  return `[${shape.join(', ')}]`;
}

/** A box in NumPy's notation: `[4:7, :]`. */
export function boxText({ start, size }: Box, shape: Shape): string {
  const axes = shape.map((length, axis) =>
    size[axis] === length ? ':' : `${start[axis]}:${start[axis] + size[axis]}`,
  );
  return `[${axes.join(', ') || '()'}]`;
}

/** A shape for a table's cell: `3×3×64`. */
export function dimensions(shape: Shape): string {
  return shape.length === 0 ? 'scalar' : shape.join('×');
}
