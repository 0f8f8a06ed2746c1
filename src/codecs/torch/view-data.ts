import type { ByteSource } from '../../core/byte-source';
import { bytesOf, kindOf } from '../../core/dtype';
import { numericBytes } from '../../core/elements';
import { plainDecoder, type Decoder } from '../../core/plain-slice';
import type { View } from './saved-tensor';

/** Reads a view whose first element lies at `offset`, and applies what PyTorch applies as it loads. */
export function viewDecoder({ dtype, conjugated, negated }: View, offset: number, bigEndian = false): Decoder {
  const plain = plainDecoder(dtype, offset);
  const unit = bytesOf(dtype);
  const complex = kindOf(dtype) === 'complex';
  const width = complex ? unit / 2 : unit;
  // The bytes of an element that hold a sign to flip: that of the real part, and that of the imaginary one.
  const signs = [...(negated ? [width - 1] : []), ...(complex && negated !== conjugated ? [unit - 1] : [])];
  if (!bigEndian && signs.length === 0) return plain;

  return async function* (source: ByteSource, start, end) {
    // A chunk may be handed out again, so it is not changed in place.
    let scratch = new Uint8Array(0);
    const mirror = bigEndian ? width - 1 : 0;
    for await (const elements of plain(source, start, end)) {
      const stored = numericBytes(elements);
      if (scratch.length < stored.length) scratch = new Uint8Array(stored.length);
      for (let at = 0; at < stored.length; at++) scratch[at] = stored[at ^ mirror];
      for (const sign of signs) for (let at = sign; at < stored.length; at += unit) scratch[at] ^= 0x80;
      yield scratch.subarray(0, stored.length);
    }
  };
}
