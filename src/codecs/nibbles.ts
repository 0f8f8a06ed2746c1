// Four-bit elements, as safetensors and ONNX store them: two to a byte, the first in the low half.
import { volume, wholeBox, type Shape } from '../core/model/box';
import type { ByteSource } from '../core/io/byte-source';
import { numericBytes, type Elements } from '../core/tensor/elements';
import type { Slice } from '../core/model/tensor';
import { plainSlice } from '../core/tensor/plain-slice';

/** Elements `start` up to `end`, one to a byte, given a way to read a range of the packed bytes. */
export async function* unpackNibbles(
  readPacked: (start: number, end: number) => AsyncIterable<Elements>,
  start: number,
  end: number,
): AsyncGenerator<Uint8Array> {
  let spread = new Uint8Array(0);
  let position = start - (start % 2);
  for await (const run of readPacked(position / 2, Math.ceil(end / 2))) {
    const packed = numericBytes(run);
    if (spread.length < 2 * packed.length) spread = new Uint8Array(2 * packed.length);
    for (let i = 0; i < packed.length; i++) {
      spread[2 * i] = packed[i] & 0x0f;
      spread[2 * i + 1] = packed[i] >> 4;
    }
    yield spread.subarray(Math.max(0, start - position), Math.min(2 * packed.length, end - position));
    position += 2 * packed.length;
  }
}

/** Like `plainSlice`, for a whole tensor of four-bit elements. */
export function nibbleSlice(source: ByteSource, offset: number, shape: Shape): Slice {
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

/** Packs an even number of elements. */
export async function* packNibbles(runs: AsyncIterable<Elements>): AsyncGenerator<Uint8Array> {
  let low = -1;
  for await (const run of runs) {
    const codes = numericBytes(run);
    const packed = new Uint8Array(Math.ceil(codes.length / 2));
    let filled = 0;
    for (let i = 0; i < codes.length; i++) {
      if (low < 0) low = codes[i] & 0x0f;
      else {
        packed[filled++] = low | (codes[i] << 4);
        low = -1;
      }
    }
    yield packed.subarray(0, filled);
  }
}
