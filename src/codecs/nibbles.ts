// Four-bit elements, as safetensors and ONNX store them: two to a byte, the first in the low half.
import type { DType } from '../core/model/dtype';
import { numericBytes, type Elements } from '../core/tensor/elements';

export function isFourBit(dtype: DType): boolean {
  return dtype === 'uint4' || dtype === 'int4' || dtype === 'float4_e2m1fn';
}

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
