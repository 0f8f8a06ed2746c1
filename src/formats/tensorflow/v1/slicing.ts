// Decides how tensors are cut into slices, and which file each slice goes to.
import { bandsOf, volume, wholeBox, type Box } from '../../../core/model/box';
import { encodeText } from '../../../core/io/bytes';
import { indices } from '../../../core/collections';
import { isFixedWidth } from '../../../codecs/protobuf/repeated-field';
import { bytesOf, isSignedInt } from '../../../core/model/dtype';
import type { OutputPart, OutputTensor } from '../../writer';

export const MAX_RECORD_BYTES = 2 ** 31 - 1;
/** TensorFlow allows 1 KiB for a record's headers, and adds the slice's extents. */
const RECORD_OVERHEAD = 1024 + 256;

export interface Reshard {
  slices: number;
  axis: number;
}

/** The most that an element can take, as TensorFlow's writer reckons it. */
function worstBytes({ dtype, shape, bytes }: OutputTensor): number {
  // Only the average length of strings is known, so room is left for a slice to have longer ones.
  if (dtype === 'string') return 10 + (2 * bytes) / volume(shape);
  if (isFixedWidth(dtype) || dtype === 'bool') return bytesOf(dtype);
  return isSignedInt(dtype) ? 10 : Math.ceil((8 * bytesOf(dtype)) / 7);
}

/** Cuts a box along its first axes, if it is too large for one record. */
export function withinLimit(tensor: OutputTensor, box: Box): Box[] {
  if (volume(box.size) === 0) return [box];
  const room = MAX_RECORD_BYTES - RECORD_OVERHEAD - encodeText(tensor.name).length;
  return [...bandsOf(box, Math.max(1, Math.floor(room / worstBytes(tensor))))];
}

/** As TensorFlow partitions a variable: the first slices take one more each, until the remainder is used up. */
export function partition({ shape }: OutputTensor, { slices, axis }: Reshard): Box[] {
  const whole = wholeBox(shape);
  if (slices === 1 || volume(shape) === 0 || (shape[axis] ?? 0) < slices) return [whole];
  const startOf = (index: number): number =>
    index * Math.floor(shape[axis] / slices) + Math.min(index, shape[axis] % slices);
  return indices(slices).map((index) => ({
    start: whole.start.with(axis, startOf(index)),
    size: shape.with(axis, startOf(index + 1) - startOf(index)),
  }));
}

/** Each slice goes to the file that has least so far. */
export function spread(slices: OutputPart[], count: number): OutputPart[][] {
  const files = indices(count).map(() => ({ slices: [] as OutputPart[], bytes: 0 }));
  for (const slice of slices) {
    const emptiest = files.reduce((min, file) => (file.bytes < min.bytes ? file : min));
    emptiest.slices.push(slice);
    emptiest.bytes += 1 + naturalBytes(slice);
  }
  return files.map((file) => file.slices);
}

/** A slice's share of its tensor's bytes. */
export function naturalBytes({ tensor, box }: OutputPart): number {
  const count = volume(box.size);
  if (tensor.dtype !== 'string' || count === 0) return count * bytesOf(tensor.dtype);
  return Math.round((tensor.bytes * count) / volume(tensor.shape));
}
