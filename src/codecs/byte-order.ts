import { bytesOf, kindOf, type DType } from '../core/model/dtype';
import { numericBytes } from '../core/tensor/elements';
import { plainDecoder, type Decoder } from '../core/tensor/plain-slice';

/** For an array that begins at `offset`, in either byte order. The parts of a complex number are swapped separately. */
export function orderedDecoder(dtype: DType, offset: number, bigEndian: boolean): Decoder {
  const decode = plainDecoder(dtype, offset);
  const width = bytesOf(dtype) / (kindOf(dtype) === 'complex' ? 2 : 1);
  if (!bigEndian || width === 1) return decode;
  return async function* (source, start, end) {
    // A copy, as the chunk may be served again to the next read.
    let swapped = new Uint8Array(0);
    for await (const run of decode(source, start, end)) {
      const bytes = numericBytes(run);
      if (swapped.length < bytes.length) swapped = new Uint8Array(bytes.length);
      for (let at = 0; at < bytes.length; at++) swapped[at] = bytes[at ^ (width - 1)];
      yield swapped.subarray(0, bytes.length);
    }
  };
}
