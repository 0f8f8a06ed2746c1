// The messages and keys that TensorFlow's V1 and V2 checkpoints share.
import { checkedShape, type Box, type Shape } from '../../core/model/box';
import { encodeText } from '../../core/io/bytes';
import type { DType } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { Message } from '../../codecs/protobuf/read';
import { bytesField, intField } from '../../codecs/protobuf/write';

/** By number in TensorFlow's `DataType`. */
export const TF_DTYPES = new Map<number, DType>([
  [1, 'float32'],
  [2, 'float64'],
  [3, 'int32'],
  [4, 'uint8'],
  [5, 'int16'],
  [6, 'int8'],
  [7, 'string'],
  [8, 'complex64'],
  [9, 'int64'],
  [10, 'bool'],
  [11, 'qint8'],
  [12, 'quint8'],
  [13, 'qint32'],
  [14, 'bfloat16'],
  [15, 'qint16'],
  [16, 'quint16'],
  [17, 'uint16'],
  [18, 'complex128'],
  [19, 'float16'],
  [22, 'uint32'],
  [23, 'uint64'],
  [24, 'float8_e5m2'],
  [25, 'float8_e4m3fn'],
  [26, 'float8_e4m3fnuz'],
  [27, 'float8_e4m3b11fnuz'],
  [28, 'float8_e5m2fnuz'],
  [29, 'int4'],
  [30, 'uint4'],
]);

/** The length of an extent that covers its whole axis. */
const WHOLE_AXIS = -1;

/** A slice as the file spells it. "Whole" and "0 to n" cover the same values, but have different keys. */
export type Extents = readonly { start: number; length: number }[];

export function readShape(shape: Message, subject: string): Shape {
  return checkedShape(
    shape.messages(2, 'rank').map((dimension) => dimension.int(1)),
    subject,
  );
}

export function readExtents(slice: Message): Extents {
  return slice
    .messages(1, 'rank')
    .map((extent) => ({ start: extent.int(1), length: extent.has(2) ? extent.int(2) : WHOLE_AXIS }));
}

export function boxOf(extents: Extents, shape: Shape): Box {
  return {
    start: extents.map(({ start }) => start),
    size: extents.map(({ length }, axis) => (length === WHOLE_AXIS ? shape[axis] : length)),
  };
}

export function extentsOf({ start, size }: Box, shape: Shape): Extents {
  return size.map((length, axis) => ({ start: start[axis], length: length === shape[axis] ? WHOLE_AXIS : length }));
}

/** The fields of a `TensorShapeProto`. */
export function shapeFields(shape: Shape): Uint8Array[] {
  return shape.map((length) => bytesField(2, length > 0 ? [intField(1, length)] : []));
}

/** The fields of a `TensorSliceProto`. */
export function extentFields(extents: Extents): Uint8Array[] {
  return extents.map(({ start, length }) =>
    bytesField(1, [
      ...(start > 0 ? [intField(1, start)] : []),
      ...(length === WHOLE_AXIS ? [] : [intField(2, length)]),
    ]),
  );
}

/** Reads a `VersionDef`, and refuses what TensorFlow would refuse. */
export function readVersions(versions: Message, path: string): Metadata {
  const [producer, minConsumer, badConsumers] = [versions.int(1), versions.int(2), versions.ints(3)];
  if (minConsumer > 1 || badConsumers.includes(1)) {
    const message = `${path} says that readers of checkpoint version 1 must not read it (min_consumer ${minConsumer}, bad_consumers [${badConsumers.join(', ')}]), and no later version is known.`;
    fail('unsupported', message, { file: path });
  }
  return { producer, min_consumer: minConsumer, bad_consumers: badConsumers };
}

const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A name may be any bytes. Those of one that is not UTF-8 are spelt out, so that no two names become one. */
export function tensorName(bytes: Uint8Array): string {
  try {
    return STRICT_UTF8.decode(bytes);
  } catch {
    const spelt = (byte: number): string => (byte < 0x80 ? String.fromCodePoint(byte) : `\\x${byte.toString(16)}`);
    return Array.from(bytes, spelt).join('');
  }
}

/** A slice's table key, in TensorFlow's ordered code: 0, the name, the rank, then each start and length. */
export function sliceKey(name: string | Uint8Array, extents: Extents): Uint8Array {
  const key = [0];
  for (const byte of typeof name === 'string' ? encodeText(name) : name) {
    key.push(...(byte === 0 || byte === 0xff ? [byte, 0xff - byte] : [byte]));
  }
  key.push(0, 1, ...(extents.length === 0 ? [0] : [1, extents.length]));
  for (const { start, length } of extents) key.push(...orderedNumber(start), ...orderedNumber(length));
  return new Uint8Array(key);
}

/** In n bytes: n one bits, a zero bit, then the value, big-endian. */
function orderedNumber(value: number): number[] {
  if (value === WHOLE_AXIS) return [0x7f];
  let count = 1;
  while (value >= 2 ** (7 * count - 1)) count++;
  const code = (((1n << BigInt(count)) - 1n) << BigInt(7 * count)) | BigInt(value);
  return Array.from({ length: count }, (_, index) => Number((code >> BigInt(8 * (count - 1 - index))) & 0xffn));
}
