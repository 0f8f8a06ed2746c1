// Small files that claim, or inflate to, far more than any real one.
import { crc32, deflateRawSync } from 'node:zlib';
import { maskedCrc32c } from '../codecs/checksum';
import { tableBytes } from '../codecs/sstable/write';
import { concatBytes } from '../core/io/bytes';
import { bytesOfView } from '../core/tensor/elements';
import { field, recordPart, varints } from './built-files';
import { joined } from './written-files';

export const join = (...parts: (Uint8Array | string)[]): Buffer =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));
export const repeated = (part: Uint8Array | string, count: number): Buffer =>
  Buffer.alloc(part.length * count, join(part));
export const u32 = (...values: number[]): Uint8Array => bytesOfView(Uint32Array.from(values));
export const u64 = (...values: number[]): Uint8Array => bytesOfView(BigUint64Array.from(values, BigInt));

export function safetensors(header: string, data = ''): Uint8Array {
  return join(u64(header.length), header, data);
}

export function npy(shape: string): Uint8Array {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': ${shape}, }\n`;
  return join('\x93NUMPY\x02\0', u32(header.length), header);
}

/** A zip of one deflated member, which may declare another size than it has. */
export function deflatedZip(name: string, contents: Uint8Array, size = contents.length): Uint8Array {
  const packed = deflateRawSync(contents);
  const common = join('\x14\0\0\0\x08\0', u32(0, crc32(contents), packed.length, size, name.length));
  const local = join('PK\x03\x04', common, name, packed);
  const entry = join('PK\x01\x02\x14\0', common, new Uint8Array(14), name);
  return join(local, entry, 'PK\x05\x06', u32(0, 0x10001, entry.length, local.length), '\0\0');
}

/** A TensorFlow V1 table of records, of which the first is its list of tensors. */
export function v1Records(list: Uint8Array, ...others: [key: Uint8Array, value: Uint8Array][]): Promise<Uint8Array> {
  async function* records() {
    for (const [key, bytes] of [[join(), field(1, list)], ...others]) {
      yield { key, length: bytes.length, value: ReadableStream.from([bytes]) };
    }
  }
  return joined(tableBytes(records()));
}

/** An entry in that list, for a float32 tensor. `shape` and `slices` are fields. */
export function v1Entry(name: string, shape: Uint8Array, slices: Uint8Array): Uint8Array {
  return field(1, join(field(1, join(name)), field(2, shape), field(3, 1), slices));
}

/** A table whose index is a few bytes of Snappy that declare `size`. */
export async function snappyIndexTable(size: number): Promise<Uint8Array> {
  const table = await v1Records(v1Entry('a', join(), join()));
  const block = join(varints([size]), '\0a', '\x01');
  const handles = varints([0, 0, table.length, block.length - 1]);
  const footer = join(handles, new Uint8Array(40 - handles.length), table.subarray(-8));
  return join(table, block, u32(await maskedCrc32c(block)), footer);
}

/** MXNet row-sparse float32 arrays with no stored row. */
export function emptySparseArrays(count: number, rows: number, columns: number): Uint8Array {
  const shape = (...lengths: number[]): Uint8Array => join(u32(lengths.length), u64(...lengths));
  const array = join(u32(0xf993fac9, 1), shape(0, columns), shape(rows, columns), u32(1, 0, 0, 6), shape(0));
  return join(u64(0x112, 0, count), repeated(array, count), u64(0));
}

/** After a sound record, many first parts whose lengths all lead to one run of middle parts that never ends. */
export function falseStarts(count: number): Uint8Array {
  const starts = Array.from({ length: count }, (_, index) => u32(0xced7230a, 2 ** 29 + 8 * (count - 1 - index)));
  return join(repeated(recordPart('a'), 100), concatBytes(starts), repeated(recordPart('', 2), count));
}
