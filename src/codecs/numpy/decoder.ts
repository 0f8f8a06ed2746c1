import type { Decoder } from '../../core/tensor/plain-slice';
import { orderedDecoder } from '../byte-order';
import type { ElementType } from './dtypes';
import { stringDecoder } from './strings';

/** For an array that begins at `offset`. */
export function decoderFor(type: ElementType, offset: number): Decoder {
  return type.dtype === 'string' ? stringDecoder(type, offset) : orderedDecoder(type.dtype, offset, type.bigEndian);
}
