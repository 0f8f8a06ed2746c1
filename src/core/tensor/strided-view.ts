// Other views of a tensor's slices. Only their strides change, so what is missing stays missing.
import { indices } from '../collections';
import { fail } from '../model/problem';
import {
  fitsIn,
  offsetOf,
  rowMajorStrides,
  sameShape,
  shapeText,
  volume,
  wholeBox,
  type Box,
  type Shape,
} from '../model/box';
import { checkLimit } from '../model/limits';
import { boundsOf, type Selection } from '../model/selection';
import type { Slice, Tensor } from '../model/tensor';

/** The part of a slice that begins at `first`, placed at `box` of the view. */
function restrided(slice: Slice, first: Shape, box: Box, change: (strides: Shape) => Shape): Slice {
  const open: Slice['open'] = async () => {
    const data = await slice.open();
    const strides = data.strides ?? rowMajorStrides(slice.size);
    const skipped = offsetOf(first, slice.start, strides);
    return {
      offset: data.offset,
      length: data.length,
      interleaved: true,
      strides: change(strides),
      available: data.available === undefined ? undefined : Math.max(0, data.available - skipped),
      read: (start, end) => data.read(skipped + start, skipped + end),
    };
  };
  return { ...slice, ...box, open };
}

/** Makes two axes of one, of which the second has `width` positions. */
function splitAxis(tensor: Tensor, axis: number, width: number): Tensor {
  const split = (axes: Shape, outer: number, inner: number): Shape => axes.toSpliced(axis, 1, outer, inner);
  const slices = tensor.slices.flatMap((slice) => {
    // A slice may begin and end inside a head, so it has up to three parts.
    const parts: Slice[] = [];
    for (let at = slice.start[axis], end = at + slice.size[axis]; at < end;) {
      const columns = Math.min(width - (at % width), end - at);
      const rows = columns === width ? Math.floor((end - at) / width) : 1;
      const box = {
        start: split(slice.start, Math.floor(at / width), at % width),
        size: split(slice.size, rows, columns),
      };
      parts.push(restrided(slice, slice.start.with(axis, at), box, (old) => split(old, old[axis] * width, old[axis])));
      at += rows * columns;
    }
    return parts;
  });
  return { ...tensor, shape: split(tensor.shape, tensor.shape[axis] / width, width), slices };
}

/** For each axis of `shape`, the lengths of `wanted` that it is split into. Undefined if `wanted` is no such split. */
export function axisFactors(shape: Shape, wanted: Shape): Shape[] | undefined {
  const rest = [...wanted];
  const groups = shape.map((length, axis) => {
    const group = rest.splice(0, axis === shape.length - 1 ? rest.length : 1);
    while (volume(group) < length && rest.length > 0) group.push(...rest.splice(0, 1));
    return group;
  });
  const fits = rest.length === 0 && groups.every((group, axis) => group.length > 0 && volume(group) === shape[axis]);
  return fits ? groups : undefined;
}

/** As NumPy's `reshape`, for a shape that only splits axes. */
export function withAxesSplit(tensor: Tensor, shape: Shape): Tensor {
  checkLimit('rank', shape.length, 'The shape');
  const groups = axisFactors(tensor.shape, shape);
  if (!groups) throw new RangeError(`${shapeText(shape)} is no split of ${shapeText(tensor.shape)}`);
  const widths = groups.flatMap((group) => group.map((_, at) => at < group.length - 1 && volume(group.slice(at + 1))));
  return widths.reduce((view, width, axis) => (width ? splitAxis(view, axis, width) : view), tensor);
}

/** A tensor, and a box of it that has just the selected values. */
export function selectedPart(tensor: Tensor, selection: Selection): { tensor: Tensor; box: Box } {
  if (selection.every(({ step }) => step === 1)) return { tensor, box: boundsOf(selection) };
  const view = selected(tensor, selection);
  return { tensor: view, box: wholeBox(view.shape) };
}

function selected(tensor: Tensor, selection: Selection): Tensor {
  const shape = selection.map(({ count }) => count);
  const placeOf = (corner: Shape): Shape =>
    selection.map(({ start, step, count }, axis) =>
      Math.max(0, Math.min(count, Math.ceil((corner[axis] - start) / step))),
    );
  const slices = tensor.slices.flatMap((slice) => {
    const start = placeOf(slice.start);
    const size = placeOf(slice.start.map((at, axis) => at + slice.size[axis])).map((end, axis) => end - start[axis]);
    const first = selection.map((range, axis) => range.start + start[axis] * range.step);
    const stepped = (strides: Shape): Shape => strides.map((stride, axis) => stride * selection[axis].step);
    return volume(size) > 0 ? [restrided(slice, first, { start, size }, stepped)] : [];
  });
  return { ...tensor, shape, slices };
}

/** A box of a tensor, as a tensor of its own. */
export function cropped(tensor: Tensor, box: Box): Tensor {
  const { name, role, dtype, shape } = tensor;
  if (!fitsIn(box, shape)) throw new RangeError(`The box lies outside "${name}", which is ${shapeText(shape)}`);
  const selection = box.start.map((start, axis) => ({ start, step: 1, count: box.size[axis] }));
  return { name, role, dtype, shape: box.size, slices: selected(tensor, selection).slices };
}

/** As NumPy's `tensor[index]`. */
export function atIndex(tensor: Tensor, index: number): Tensor {
  const { start, size } = wholeBox(tensor.shape);
  const plane = cropped(tensor, { start: start.with(0, index), size: size.with(0, 1) });
  const rest = (axes: Shape): Shape => axes.slice(1);
  const slices = plane.slices.map((slice) =>
    restrided(slice, slice.start, { start: rest(slice.start), size: rest(slice.size) }, rest),
  );
  return { ...plane, shape: rest(plane.shape), slices };
}

/** From each `block` rows, the `length` that begin at `start`. */
export function rowsOfBlocks(tensor: Tensor, rows: { block: number; start: number; length: number }): Tensor {
  const whole = wholeBox(tensor.shape);
  const runs = indices(tensor.shape[0] / rows.block).map((block) =>
    cropped(tensor, {
      start: whole.start.with(0, block * rows.block + rows.start),
      size: whole.size.with(0, rows.length),
    }),
  );
  return joined(runs, 0);
}

/** As `numpy.concatenate`. */
export function joined(tensors: Tensor[], axis: number): Tensor {
  const [{ name, role, dtype, shape }] = tensors;
  let length = 0;
  const slices = tensors.flatMap((tensor) => {
    if (tensor.dtype !== dtype || !sameShape(tensor.shape.toSpliced(axis, 1, 0), shape.with(axis, 0))) {
      const [first, other] = [tensors[0], tensor].map((one) => `"${one.name}" (${one.dtype} ${shapeText(one.shape)})`);
      fail('index-mismatch', `${first} and ${other} cannot be joined along axis ${axis}.`);
    }
    const offset = length;
    length += tensor.shape[axis];
    return tensor.slices.map((slice) => {
      const box = { start: slice.start.with(axis, offset + slice.start[axis]), size: slice.size };
      return restrided(slice, slice.start, box, (strides) => strides);
    });
  });
  return { name, role, dtype, shape: shape.with(axis, length), slices };
}

/** As `numpy.stack`. */
export function stacked(tensors: Tensor[], axis: number): Tensor {
  const withAxis = (tensor: Tensor): Tensor => {
    const slices = tensor.slices.map((slice) => {
      const box = { start: slice.start.toSpliced(axis, 0, 0), size: slice.size.toSpliced(axis, 0, 1) };
      return restrided(slice, slice.start, box, (strides) => strides.toSpliced(axis, 0, 1));
    });
    return { ...tensor, shape: tensor.shape.toSpliced(axis, 0, 1), slices };
  };
  return joined(tensors.map(withAxis), axis);
}
