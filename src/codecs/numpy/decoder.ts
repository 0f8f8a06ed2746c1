import { wholeUnits, type Decoder } from '../../core/tensor/plain-slice';
import { orderedDecoder } from '../byte-order';
import { failDamaged } from '../damage';
import type { ElementType } from './dtypes';

const BATCH = 2 ** 14;

/** For an array that begins at `offset`. */
export function decoderFor(type: ElementType, offset: number): Decoder {
  return type.dtype === 'string' ? stringDecoder(type, offset) : orderedDecoder(type.dtype, offset, type.bigEndian);
}

/** NumPy's strings all have one width, and shorter ones are padded with NULs. */
function stringDecoder({ width, unicode, bigEndian }: ElementType, offset: number): Decoder {
  return async function* (source, start, end) {
    if (width === 0) {
      for (let at = start; at < end; at += BATCH)
        yield new Array<Uint8Array>(Math.min(BATCH, end - at)).fill(new Uint8Array(0));
      return;
    }
    for await (const chunk of wholeUnits(source.stream(offset + start * width, (end - start) * width), width)) {
      const strings: Uint8Array[] = [];
      for (let at = 0; at < chunk.length; at += width) {
        const item = chunk.subarray(at, at + width);
        strings.push(withoutPadding(unicode ? toUtf8(item, bigEndian, source.path) : item));
        if (strings.length === BATCH) yield strings.splice(0);
      }
      if (strings.length > 0) yield strings;
    }
  };
}

function withoutPadding(item: Uint8Array): Uint8Array {
  return new Uint8Array(item.subarray(0, item.findLastIndex((byte) => byte !== 0) + 1));
}

/** Unlike TextEncoder, this keeps a lone surrogate, which a Python string may have. */
function toUtf8(item: Uint8Array, bigEndian: boolean, file: string): Uint8Array {
  const view = new DataView(item.buffer, item.byteOffset, item.length);
  const bytes = new Uint8Array(item.length);
  for (let at = 0, filled = 0; at < item.length; at += 4) {
    const point = view.getUint32(at, !bigEndian);
    if (point > 0x10ffff) failDamaged(file, 'a string has an impossible character');
    let following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    bytes[filled++] = [0, 0xc0, 0xe0, 0xf0][following] | (point >> (6 * following));
    while (following-- > 0) bytes[filled++] = 0x80 | ((point >> (6 * following)) & 0x3f);
  }
  return bytes;
}
