// The values of a header's keys, with the types that llama.cpp insists on.
import { sumOf } from '../../core/collections';
import { concatBytes } from '../../core/io/bytes';
import type { StoredValue } from '../../core/model/checkpoint';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { bytesOfView } from '../../core/tensor/elements';

/** In the order of their numbers in a file. */
export const VALUE_TYPES = [
  'uint8',
  'int8',
  'uint16',
  'int16',
  'uint32',
  'int32',
  'float32',
  'bool',
  'string',
  'array',
  'uint64',
  'int64',
  'float64',
] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

const ARRAYS = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type NumberType = keyof typeof ARRAYS;

export interface Key extends StoredValue {
  value: MetadataValue;
}

export type Keys = Map<string, Key>;

export function valuesOf(keys: Keys): Metadata {
  return Object.fromEntries(Array.from(keys, ([name, { value }]) => [name, value]));
}

export function numberBytes(type: NumberType, values: readonly number[]): Uint8Array {
  return bytesOfView(new ARRAYS[type](values));
}

export function countBytes(count: number | bigint): Uint8Array {
  return bytesOfView(BigUint64Array.of(BigInt(count)));
}

/** Each with its length before it. */
export function textBytes(items: readonly string[]): Uint8Array {
  const bytes = new Uint8Array(sumOf(items, ({ length }) => 8 + 3 * length));
  const [view, encoder] = [new DataView(bytes.buffer), new TextEncoder()];
  let at = 0;
  for (const item of items) {
    const { written } = encoder.encodeInto(item, bytes.subarray(at + 8));
    view.setUint32(at, written, true);
    at += 8 + written;
  }
  return bytes.slice(0, at);
}

function keyOf(type: ValueType, value: MetadataValue, content: Uint8Array): Key {
  return {
    type: VALUE_TYPES.indexOf(type),
    value,
    size: content.length,
    async *bytes() {
      yield content;
    },
  };
}

function listOf(itemType: ValueType, items: MetadataValue[], content: Uint8Array): Key {
  const head = [numberBytes('uint32', [VALUE_TYPES.indexOf(itemType)]), countBytes(items.length)];
  return keyOf('array', items, concatBytes([...head, content]));
}

export function numberKey(type: NumberType, value: number): Key {
  return keyOf(type, value, numberBytes(type, [value]));
}

export function longKey(type: 'uint64' | 'int64', value: bigint): Key {
  return keyOf(type, String(value), countBytes(value));
}

export function uint32(value: number): Key {
  return numberKey('uint32', value);
}

export function float32(value: number): Key {
  return numberKey('float32', value);
}

export function bool(value: boolean): Key {
  return keyOf('bool', value, Uint8Array.of(Number(value)));
}

export function text(value: string): Key {
  return keyOf('string', value, textBytes([value]));
}

export function texts(items: string[]): Key {
  return listOf('string', items, textBytes(items));
}

export function numbers(type: NumberType, items: number[]): Key {
  return listOf(type, items, numberBytes(type, items));
}
