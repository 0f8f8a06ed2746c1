// Writes the protobuf wire format: https://protobuf.dev/programming-guides/encoding/
import { concatBytes } from '../../core/io/bytes';
import { bytesOf, isSignedInt, type DType } from '../../core/model/dtype';
import { viewAs } from '../../core/tensor/elements';
import { WIRE } from './read';
import { MAX_VARINT_BYTES } from './varints';

/** For sizes and other numbers that are not negative. */
export function varints(...values: number[]): Uint8Array {
  const bytes: number[] = [];
  for (let value of values) {
    for (; value > 0x7f; value = Math.floor(value / 0x80)) bytes.push((value % 0x80) | 0x80);
    bytes.push(value);
  }
  return new Uint8Array(bytes);
}

export function intField(number: number, value: number): Uint8Array {
  return varints(number * 8 + WIRE.varint, value);
}

/** What comes before a value of `length` bytes. */
export function fieldHead(number: number, length: number): Uint8Array {
  return varints(number * 8 + WIRE.delimited, length);
}

/** A string, a packed run or a submessage. */
export function bytesField(number: number, parts: readonly Uint8Array[]): Uint8Array {
  return fieldStart(number, parts, 0);
}

/** The start of a field that has `following` more bytes after `parts`, for the caller to stream. */
export function fieldStart(number: number, parts: readonly Uint8Array[], following: number): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, following);
  return concatBytes([fieldHead(number, length), ...parts]);
}

/** Elements as a packed run of varints. A negative integer takes ten bytes, and a float16 is its bits. */
export function packedVarints(dtype: DType, bytes: Uint8Array): Uint8Array {
  const isWide = bytesOf(dtype) === 8;
  const words = wordsOf(dtype, bytes);
  const packed = new Uint8Array((bytes.length / bytesOf(dtype)) * MAX_VARINT_BYTES);
  let filled = 0;
  for (let at = 0; at < words.length;) {
    const word = words[at++];
    let low = word | 0;
    let high = isWide ? words[at++] | 0 : word < 0 ? -1 : 0;
    while (high !== 0 || low >>> 7 !== 0) {
      packed[filled++] = low | 0x80;
      low = (low >>> 7) | (high << 25);
      high >>>= 7;
    }
    packed[filled++] = low;
  }
  return packed.subarray(0, filled);
}

function wordsOf(dtype: DType, bytes: Uint8Array): ArrayLike<number> {
  const signed = isSignedInt(dtype);
  if (bytesOf(dtype) === 1) return signed ? viewAs(Int8Array, bytes) : bytes;
  if (bytesOf(dtype) === 2) return signed ? viewAs(Int16Array, bytes) : viewAs(Uint16Array, bytes);
  return signed ? viewAs(Int32Array, bytes) : viewAs(Uint32Array, bytes);
}
