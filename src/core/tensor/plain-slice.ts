import { sameShape, spanOf, volume, wholeBox, type Box, type Shape } from '../model/box';
import type { ByteSource } from '../io/byte-source';
import { bytesOf, type DType } from '../model/dtype';
import type { Elements } from './elements';
import type { PlainArray, Slice, SliceData, Tensor } from '../model/tensor';
import { grouped } from '../text/humanize';
import { error, ProblemError, type Problem } from '../model/problem';

/** Reads stored elements `start` up to `end` out of a source. The source is a parameter so that a checksum can tap it. */
export type Decoder = (source: ByteSource, start: number, end: number) => AsyncIterable<Elements>;

const NO_BYTES = new Uint8Array(0);

/** Regroups chunks so that each is aligned and holds whole units of `unit` bytes. */
export async function* wholeUnits(chunks: AsyncIterable<Uint8Array>, unit: number): AsyncGenerator<Uint8Array> {
  const alignment = Math.min(unit & -unit, 8);
  let staged = NO_BYTES;
  let carried = 0;
  for await (const chunk of chunks) {
    if (carried === 0 && chunk.byteOffset % alignment === 0 && chunk.length % unit === 0) {
      yield chunk;
      continue;
    }
    const length = carried + chunk.length;
    if (staged.length < length) {
      const larger = new Uint8Array(length + unit);
      larger.set(staged.subarray(0, carried));
      staged = larger;
    }
    staged.set(chunk, carried);
    carried = length % unit;
    if (length > carried) yield staged.subarray(0, length - carried);
    staged.copyWithin(0, length - carried, length);
  }
}

/** For a little-endian array that begins at `offset`. */
export function plainDecoder(dtype: DType, offset: number): Decoder {
  const unit = bytesOf(dtype);
  return (source, start, end) => wholeUnits(source.stream(offset + start * unit, (end - start) * unit), unit);
}

/** An array that lies in a file as it does in memory. If the file ends too soon, the slice has what is there. */
export function plainSlice(source: ByteSource, offset: number, dtype: DType, box: Box, strides?: Shape): Slice {
  const bytes = (strides ? spanOf(box.size, strides) : volume(box.size)) * bytesOf(dtype);
  const array: PlainArray = { source, offset, dtype, bytes, strides, open: openPlain };
  // A closure would take half as much memory again.
  const open = (array.open = openPlain.bind(array));
  const fault = bytes > Math.max(0, source.size - offset) ? cutShort(source) : undefined;
  return { start: box.start, size: box.size, file: source.path, offset, bytes, fault, plain: array, open };
}

async function openPlain(this: PlainArray): Promise<SliceData> {
  const { source, offset, dtype, bytes, strides } = this;
  const length = Math.max(0, Math.min(bytes, source.size - offset));
  const available = length < bytes ? Math.floor(length / bytesOf(dtype)) : undefined;
  const decode = plainDecoder(dtype, Math.min(offset, source.size));
  return { offset, length, strides, available, read: (start, end) => decode(source, start, end) };
}

/** Where each slice lies, if all are row-major arrays with no checksum or other encoding. */
export function plainArraysOf({ dtype, slices }: Tensor): PlainArray[] | undefined {
  const arrays: PlainArray[] = [];
  for (const { plain, open, size, fault } of slices) {
    const isUnchanged = plain?.open === open && plain.dtype === dtype && plain.bytes === volume(size) * bytesOf(dtype);
    if (!isUnchanged || plain.strides || fault) return undefined;
    arrays.push(plain);
  }
  return arrays;
}

/** Where a tensor lies, if it is one such array. */
export function plainPlaceOf(tensor: Tensor): PlainArray | undefined {
  const { shape, slices } = tensor;
  return slices.length === 1 && sameShape(slices[0].size, shape) ? plainArraysOf(tensor)?.[0] : undefined;
}

export function cutShort({ path, size }: ByteSource): Problem {
  const message = `${path} is cut short: it ends after ${grouped(size)} bytes. Copy or download it again.`;
  return error('truncated', message, { file: path, offset: size });
}

/** A slice whose place in the tensor is known, but whose values cannot be had. */
export function unreadableSlice(box: Box, file: string, bytes: number, fault: Problem): Slice {
  const open = (): Promise<SliceData> => Promise.reject(new ProblemError(fault));
  return { start: box.start, size: box.size, file, offset: 0, bytes, fault, open };
}

/** A tensor of a type that is listed without values. */
export function opaqueTensor(name: string, storedType: string, shape: Shape, bytes: number, why: Problem): Tensor {
  const slices = [unreadableSlice(wholeBox(shape), why.file ?? '', bytes, why)];
  return { name, dtype: 'opaque', storedType, shape, slices };
}
