// A tensor whose index gives its type, its shape and its bytes, which may not agree.
import type { ByteRange, ByteSource } from '../core/io/byte-source';
import { shapeText, volume, wholeBox, type Shape } from '../core/model/box';
import { bytesOf, type DType } from '../core/model/dtype';
import type { Slice } from '../core/model/tensor';
import { plainSlice } from '../core/tensor/plain-slice';
import { grouped } from '../core/text/humanize';
import { damagedSlice } from './damage';
import { isFourBit, unpackNibbles } from './nibbles';

export function rawBytes(dtype: DType, shape: Shape): number {
  return isFourBit(dtype) ? Math.ceil(volume(shape) / 2) : volume(shape) * bytesOf(dtype);
}

/** Little-endian and row-major. `index` is the file that gives the range, and so is to blame for a wrong one. */
export function rawSlice(
  source: ByteSource,
  { offset, length }: ByteRange,
  dtype: DType,
  shape: Shape,
  index = source.path,
): Slice {
  if (length !== rawBytes(dtype, shape)) {
    const why = `${dtype} ${shapeText(shape)} does not make the ${grouped(length)} bytes that it gives`;
    return damagedSlice(index, shape, length, why);
  }
  return isFourBit(dtype) ? nibbleSlice(source, offset, shape) : plainSlice(source, offset, dtype, wholeBox(shape));
}

/** Like `plainSlice`, for a whole tensor of four-bit elements. */
function nibbleSlice(source: ByteSource, offset: number, shape: Shape): Slice {
  const packed = plainSlice(source, offset, 'uint8', wholeBox([Math.ceil(volume(shape) / 2)]));
  const open: Slice['open'] = async () => {
    const data = await packed.open();
    return {
      ...data,
      available: data.available === undefined ? undefined : 2 * data.available,
      read: (start, end) => unpackNibbles((from, to) => data.read(from, to), start, end),
    };
  };
  return { ...packed, ...wholeBox(shape), open };
}
