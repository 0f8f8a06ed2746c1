// Files that are too large or too odd to commit, built in memory from the formats' byte layouts.
import { maskedCrc32c } from '../codecs/checksum';
import { TABLE_MAGIC } from '../codecs/magics';
import { sliceKey } from '../formats/tensorflow/protos';
import { compareBytes, concatBytes, encodeText } from '../core/io/bytes';
import { bytesOfView } from '../core/tensor/elements';

const join = (...parts: Uint8Array[]): Uint8Array => concatBytes(parts);
const words = (...values: number[]): Uint8Array => bytesOfView(Uint32Array.from(values));

export function varints(values: Iterable<number | bigint>): Uint8Array {
  const bytes: number[] = [];
  for (const value of values) {
    let rest = BigInt.asUintN(64, BigInt(value));
    for (; rest > 0x7f; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
    bytes.push(Number(rest));
  }
  return Uint8Array.from(bytes);
}

/** A protobuf field: a varint for a number, and otherwise length-delimited. */
export function field(number: number, value: number | Uint8Array): Uint8Array {
  if (typeof value === 'number') return varints([number * 8, value]);
  return join(varints([number * 8 + 2, value.length]), value);
}

/** An unsliced vector. `type` is TensorFlow's DataType, and `proto` the TensorProto with the values. */
export interface V1Vector {
  name: string;
  type: number;
  length: number;
  proto: Uint8Array;
}

/** A TensorFlow V1 table with one record in each block. */
export async function v1Table(vectors: V1Vector[]): Promise<Uint8Array> {
  const whole = field(1, join());
  const list = vectors.map(({ name, type, length }) =>
    field(1, join(field(1, encodeText(name)), field(2, field(2, field(1, length))), field(3, type), field(4, whole))),
  );
  const records = vectors.map(({ name, proto }) => [
    sliceKey(name, [{ start: 0, length: -1 }]),
    field(2, join(field(1, encodeText(name)), field(2, whole), field(3, proto))),
  ]);
  records.push([join(), field(1, concatBytes(list))]);

  const parts: Uint8Array[] = [];
  let size = 0;
  const addBlock = async (entries: Uint8Array[][]): Promise<Uint8Array> => {
    const stored = entries.map(([key, value]) => join(varints([0, key.length, value.length]), key, value));
    const block = join(concatBytes(stored), words(0, 1), Uint8Array.of(0));
    const handle = varints([size, block.length - 1]);
    parts.push(block, words(await maskedCrc32c(block)));
    size += block.length + 4;
    return handle;
  };
  const index: Uint8Array[][] = [];
  for (const record of records.sort(([a], [b]) => compareBytes(a, b)))
    index.push([record[0], await addBlock([record])]);
  const handles = join(await addBlock([]), await addBlock(index));
  const magic = Uint8Array.from(TABLE_MAGIC, (byte) => byte.charCodeAt(0));
  return join(concatBytes(parts), handles, new Uint8Array(40 - handles.length), magic);
}

/** One part of a RecordIO record, which with the flag 0 is all of it. */
export function recordPart(payload: Uint8Array | string, flag = 0): Uint8Array {
  const data = typeof payload === 'string' ? encodeText(payload) : payload;
  return join(words(0xced7230a, flag * 2 ** 29 + data.length), data, new Uint8Array(-data.length & 3));
}

/** An .npy file of version 1, with a header of under 256 characters. */
export function npyFile(dict: string, data: ArrayBufferView): Uint8Array {
  const start = Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(dict.length)}\0${dict}`, 'latin1');
  return join(start, bytesOfView(data));
}

/** A lamp descriptor named `list`, and its blob. Each tensor is a float32 vector. */
export function lampList(tensors: Record<string, ArrayLike<number>>): Record<string, Uint8Array | string> {
  const arrays = Object.values(tensors).map((values) => bytesOfView(Float32Array.from(values)));
  let size = 0;
  const entries = Object.keys(tensors).map((name, index) => {
    const byteLength = arrays[index].length;
    return { name, dims: [byteLength / 4], dataType: 6, byteOffset: (size += byteLength) - byteLength, byteLength };
  });
  const list = JSON.stringify({ tensors: entries, location: 'list.data', byteOffset: 0, byteLength: size });
  return { list, 'list.data': concatBytes(arrays) };
}

/** The ways in which editors save a text file. */
export const TEXT_ENCODINGS: Record<string, (text: string) => Uint8Array> = {
  'UTF-8': encodeText,
  'UTF-8 with a BOM and CRLF': (text) => encodeText(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16LE with a BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16BE with a BOM': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

export interface BuiltTensor {
  /** As safetensors names it. */
  dtype: string;
  shape: readonly number[];
  data: ArrayBufferView;
}

export function safetensorsFile(tensors: Record<string, BuiltTensor>): Uint8Array {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { dtype, shape, data }]) => [
    name,
    { dtype, shape, data_offsets: [end, (end += data.byteLength)] },
  ]);
  const header = encodeText(JSON.stringify(Object.fromEntries(entries)));
  return concatBytes([words(header.length, 0), header, ...Object.values(tensors).map(({ data }) => bytesOfView(data))]);
}
