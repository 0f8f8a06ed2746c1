import { bytesOf, type DType } from '../model/dtype';
import { isNarrow, valueTable } from './narrow-types';

/**
 * A run of a tensor's elements: whole little-endian numbers, aligned for a typed array, or one byte string an element.
 * A run that comes from a stream is valid only until the next is asked for.
 */
export type Elements = Uint8Array | Uint8Array[];

const EMPTY = new Uint8Array(0);
/** Past this many bytes, a string is not worth copying. */
const LONG_STRING = 1024;

export function allocateElements(dtype: DType, count: number): Elements {
  return dtype === 'string' ? new Array<Uint8Array>(count).fill(EMPTY) : new Uint8Array(count * bytesOf(dtype));
}

export function countElements(dtype: DType, elements: Elements): number {
  return Array.isArray(elements) ? elements.length : elements.length / bytesOf(dtype);
}

export function firstElements(dtype: DType, elements: Elements, count: number): Elements {
  return Array.isArray(elements) ? elements.slice(0, count) : elements.subarray(0, count * bytesOf(dtype));
}

export function numericBytes(elements: Elements): Uint8Array {
  if (Array.isArray(elements)) throw new TypeError('Expected numbers, but found strings');
  return elements;
}

interface ViewType<View> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
}

export function viewAs<View>(Type: ViewType<View>, bytes: Uint8Array): View {
  return new Type(bytes.buffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
}

export function bytesOfView(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The bit patterns of a narrow type's elements. */
export function codesOf(dtype: DType, bytes: Uint8Array): Uint8Array | Uint16Array {
  return bytesOf(dtype) === 1 ? bytes : viewAs(Uint16Array, bytes);
}

export type Numbers = Float32Array | Float64Array;

/** Elements as numbers: booleans as 0 and 1, complex numbers as magnitudes, 64-bit integers rounded to float64. */
export function toNumbers(dtype: DType, bytes: Uint8Array): Numbers {
  if (isNarrow(dtype)) return lookUp(codesOf(dtype, bytes), valueTable(dtype));
  switch (dtype) {
    case 'float32':
      return viewAs(Float32Array, bytes);
    case 'float64':
      return viewAs(Float64Array, bytes);
    case 'int32':
    case 'qint32':
      return new Float64Array(viewAs(Int32Array, bytes));
    case 'uint32':
      return new Float64Array(viewAs(Uint32Array, bytes));
    case 'int64':
      return joinWords(viewAs(Uint32Array, bytes), viewAs(Int32Array, bytes));
    case 'uint64':
      return joinWords(viewAs(Uint32Array, bytes), viewAs(Uint32Array, bytes));
    case 'complex64':
      return magnitudes(viewAs(Float32Array, bytes));
    case 'complex128':
      return magnitudes(viewAs(Float64Array, bytes));
    default:
      throw new TypeError(`${dtype} elements are not numbers`);
  }
}

function lookUp(codes: Uint8Array | Uint16Array, table: Float32Array): Float32Array {
  const values = new Float32Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = table[codes[i]];
  return values;
}

function joinWords(low: Uint32Array, high: Int32Array | Uint32Array): Float64Array {
  const values = new Float64Array(low.length / 2);
  for (let i = 0; i < values.length; i++) values[i] = high[2 * i + 1] * 2 ** 32 + low[2 * i];
  return values;
}

function magnitudes(parts: Numbers): Float64Array {
  const values = new Float64Array(parts.length / 2);
  for (let i = 0; i < values.length; i++) values[i] = Math.hypot(parts[2 * i], parts[2 * i + 1]);
  return values;
}

/** The bytes that a checksum covers: numbers as they are, and each string after its 8-byte length. */
export function* canonicalBytes(elements: Elements): Generator<Uint8Array> {
  if (!Array.isArray(elements)) return yield elements;
  // Joined, since a call to the hasher for each of millions of short strings would cost more than the hashing.
  const joined = new Uint8Array(elements.reduce((sum, { length }) => sum + 8 + (length > LONG_STRING ? 0 : length), 0));
  const view = new DataView(joined.buffer);
  let given = 0;
  let filled = 0;
  for (const item of elements) {
    view.setUint32(filled, item.length, true);
    filled += 8;
    if (item.length > LONG_STRING) {
      yield joined.subarray(given, (given = filled));
      yield item;
    } else {
      joined.set(item, filled);
      filled += item.length;
    }
  }
  yield joined.subarray(given);
}
