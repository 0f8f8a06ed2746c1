import { bytesOf, kindOf } from '../../core/model/dtype';
import { numericBytes } from '../../core/tensor/elements';
import type { Decoder } from '../../core/tensor/plain-slice';
import { orderedDecoder } from '../../codecs/byte-order';
import type { View } from './saved-tensor';

/** Reads a view whose first element lies at `offset`, and conjugates or negates it as PyTorch would. */
export function viewDecoder({ dtype, conjugated, negated }: View, offset: number, bigEndian = false): Decoder {
  const decode = orderedDecoder(dtype, offset, bigEndian);
  const unit = bytesOf(dtype);
  const complex = kindOf(dtype) === 'complex';
  // The bytes of an element that hold a sign to flip: that of the real part, and that of the imaginary one.
  const signs = negated ? [(complex ? unit / 2 : unit) - 1] : [];
  if (complex && negated !== conjugated) signs.push(unit - 1);
  if (signs.length === 0) return decode;

  return async function* (source, start, end) {
    for await (const stored of decode(source, start, end)) {
      // A chunk may be handed out again, so it is not changed in place.
      const values = new Uint8Array(numericBytes(stored));
      for (const sign of signs) for (let at = sign; at < values.length; at += unit) values[at] ^= 0x80;
      yield values;
    }
  };
}
