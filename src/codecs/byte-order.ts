import type { ByteSource } from '../core/io/byte-source';
import { wholeBox, type Shape } from '../core/model/box';
import { bytesOf, kindOf, type DType } from '../core/model/dtype';
import type { Slice, SliceData } from '../core/model/tensor';
import { numericBytes } from '../core/tensor/elements';
import { plainDecoder, plainSlice, type Decoder } from '../core/tensor/plain-slice';

/** The parts of a complex number are swapped separately. */
function swappedWidth(dtype: DType): number {
  return bytesOf(dtype) / (kindOf(dtype) === 'complex' ? 2 : 1);
}

function swapInto(target: Uint8Array, bytes: Uint8Array, width: number): Uint8Array {
  for (let at = 0; at < bytes.length; at++) target[at] = bytes[at ^ (width - 1)];
  return target.subarray(0, bytes.length);
}

/** An aligned, little-endian copy of numbers that are in memory. */
export function littleEndianCopy(dtype: DType, bytes: Uint8Array, bigEndian = false): Uint8Array {
  return swapInto(new Uint8Array(bytes.length), bytes, bigEndian ? swappedWidth(dtype) : 1);
}

/** For an array that begins at `offset`, in either byte order. */
export function orderedDecoder(dtype: DType, offset: number, bigEndian: boolean): Decoder {
  const decode = plainDecoder(dtype, offset);
  const width = swappedWidth(dtype);
  if (!bigEndian || width === 1) return decode;
  return async function* (source, start, end) {
    // A copy, as the chunk may be served again to the next read.
    let swapped = new Uint8Array(0);
    for await (const run of decode(source, start, end)) {
      const bytes = numericBytes(run);
      if (swapped.length < bytes.length) swapped = new Uint8Array(bytes.length);
      yield swapInto(swapped, bytes, width);
    }
  };
}

/** Like `plainSlice`, for a whole tensor in either byte order. */
export function orderedSlice(source: ByteSource, offset: number, dtype: DType, shape: Shape, bigEndian = false): Slice {
  const slice = plainSlice(source, offset, dtype, wholeBox(shape));
  const decode = orderedDecoder(dtype, Math.min(offset, source.size), bigEndian);
  const read: SliceData['read'] = (start, end) => decode(source, start, end);
  return { ...slice, open: async () => ({ ...(await slice.open()), read }) };
}
