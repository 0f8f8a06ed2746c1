// A 64-bit length, a JSON header of that length, then the tensors' bytes. https://github.com/huggingface/safetensors
// Two formats share this, as a RecordIO record of tensors is a safetensors file.
import { damagedSlice } from '../codecs/damage';
import { rawSlice } from '../codecs/raw-slice';
import { checkedShape, volume, type Shape } from '../core/model/box';
import { readBytes, type ByteSource } from '../core/io/byte-source';
import { decodeText, encodeText, roundUp, uint32At } from '../core/io/bytes';
import { bytesOf, type DType } from '../core/model/dtype';
import { numericBytes, type Elements } from '../core/tensor/elements';
import { checkLimit, limit } from '../core/model/limits';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import type { Tensor } from '../core/model/tensor';
import { grouped } from '../core/text/humanize';
import { opaqueTensor } from '../core/tensor/plain-slice';
import { fail, warning } from '../core/model/problem';
import { objectOf, parseJsonObject } from '../codecs/text/json';
import { packNibbles } from '../codecs/nibbles';

const METADATA_KEY = '__metadata__';
const LENGTH_BYTES = 8;
/** The library refuses a longer one. */
const MAX_HEADER_BYTES = 100_000_000;
const MIN_ENTRY_BYTES = 50;

const DTYPES = new Map<string, DType>([
  ['BOOL', 'bool'],
  ['I8', 'int8'],
  ['U8', 'uint8'],
  ['I16', 'int16'],
  ['U16', 'uint16'],
  ['I32', 'int32'],
  ['U32', 'uint32'],
  ['I64', 'int64'],
  ['U64', 'uint64'],
  ['F4', 'float4_e2m1fn'],
  ['F8_E4M3', 'float8_e4m3fn'],
  ['F8_E4M3FNUZ', 'float8_e4m3fnuz'],
  ['F8_E5M2', 'float8_e5m2'],
  ['F8_E5M2FNUZ', 'float8_e5m2fnuz'],
  ['F8_E8M0', 'float8_e8m0fnu'],
  ['F16', 'float16'],
  ['BF16', 'bfloat16'],
  ['F32', 'float32'],
  ['F64', 'float64'],
  ['C64', 'complex64'],
]);
const CODES = new Map([...DTYPES].map(([code, dtype]) => [dtype, code]));

export interface TensorHead {
  name: string;
  dtype: DType;
  shape: Shape;
}

export interface HeaderEntry {
  name: string;
  /** As the file spells the type. */
  code: string;
  shape: Shape;
  /** Counted from the end of the header. */
  begin: number;
  end: number;
}

export interface Header {
  /** Where the tensors' bytes begin. */
  dataStart: number;
  /** In the order of the header's keys. */
  entries: HeaderEntry[];
  metadata: Metadata;
}

export function holds(dtype: DType): boolean {
  return CODES.has(dtype);
}

/** Why a tensor of a type that the format holds cannot be written. */
export function refuses({ name, dtype, shape }: TensorHead): string | undefined {
  if (name === METADATA_KEY) return `safetensors keeps the name ${METADATA_KEY} for itself`;
  return Number.isInteger(storedBytes(dtype, shape)) ? undefined : 'safetensors needs an even number of 4-bit values';
}

export function storedBytes(dtype: DType, shape: Shape): number {
  return volume(shape) * (dtype === 'float4_e2m1fn' ? 0.5 : bytesOf(dtype));
}

/** The header at the start of `source`. */
export async function readHeader(source: ByteSource): Promise<Header> {
  const subject = `The header of ${source.path}`;
  const prefix = await readBytes(source, 0, LENGTH_BYTES);
  const length = uint32At(prefix, 0) + uint32At(prefix, 4) * 2 ** 32;
  checkLimit('headerBytes', length, subject);
  if (length > MIN_ENTRY_BYTES * limit('tensors')) await countTensors(source, length, subject);
  return parseHeader(await readBytes(source, LENGTH_BYTES, length), subject);
}

/** Only a header this long has room for too many, and it is refused without being held. */
async function countTensors(source: ByteSource, length: number, subject: string): Promise<void> {
  const key = '"data_offsets"';
  let count = 0;
  let carried = '';
  for await (const chunk of source.stream(LENGTH_BYTES, length)) {
    const text = carried + decodeText(chunk);
    for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) count++;
    checkLimit('tensors', count, subject);
    carried = text.slice(1 - key.length);
  }
}

/** `json` is the header without the length before it. */
export function parseHeader(json: Uint8Array, subject: string): Header {
  // One member may be the metadata.
  const { object, keys } = parseJsonObject(decodeText(json), subject, (members) =>
    checkLimit('tensors', members - 1, subject),
  );
  const metadata = object[METADATA_KEY];
  return {
    dataStart: LENGTH_BYTES + json.length,
    entries: keys.filter((name) => name !== METADATA_KEY).map((name) => toEntry(name, object[name], subject)),
    metadata: objectOf(metadata),
  };
}

function isCounts(value: MetadataValue | undefined): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && Number(item) >= 0);
}

function toEntry(name: string, value: MetadataValue, subject: string): HeaderEntry {
  const { dtype: code, shape, data_offsets: offsets }: Metadata = objectOf(value);
  if (
    typeof code !== 'string' ||
    !isCounts(shape) ||
    !isCounts(offsets) ||
    offsets.length !== 2 ||
    offsets[0] > offsets[1]
  ) {
    return fail('corrupt', `${subject} is damaged: "${name}" lacks a possible dtype, shape or pair of data_offsets.`);
  }
  return { name, code, shape: checkedShape(shape, `${subject}, at "${name}",`), begin: offsets[0], end: offsets[1] };
}

/** The tensor of an entry whose header ends at `dataStart` in `source`. */
export function entryTensor(source: ByteSource, dataStart: number, entry: HeaderEntry): Tensor {
  const { name, code, shape, begin, end } = entry;
  const file = source.path;
  const dtype = DTYPES.get(code);
  if (!dtype) {
    const why = warning('unsupported', `${file} uses the type ${code}, which is not decoded.`, { file });
    return opaqueTensor(name, code, shape, end - begin, why);
  }
  const slice = Number.isInteger(storedBytes(dtype, shape))
    ? rawSlice(source, { offset: dataStart + begin, length: end - begin }, dtype, shape)
    : damagedSlice(file, shape, end - begin, 'a tensor has an odd number of 4-bit values');
  return { name, dtype, shape, slices: [slice] };
}

/** The order of the tensors' bytes: widest elements first, which aligns every tensor without the forbidden gaps. */
export function inDataOrder<Head extends TensorHead>(tensors: readonly Head[]): Head[] {
  return tensors.toSorted((a, b) => bytesOf(b.dtype) - bytesOf(a.dtype));
}

/** All that comes before the data, which must follow `inDataOrder`. The keys keep the order given. */
export function buildHeader(tensors: readonly TensorHead[], metadata: Record<string, string> = {}): Uint8Array {
  const offsets = new Map<TensorHead, number[]>();
  let end = 0;
  for (const tensor of inDataOrder(tensors))
    offsets.set(tensor, [end, (end += storedBytes(tensor.dtype, tensor.shape))]);
  const member = (key: string, value: object): string => `${JSON.stringify(key)}:${JSON.stringify(value)}`;
  const members = tensors.map((tensor) =>
    member(tensor.name, { dtype: CODES.get(tensor.dtype), shape: tensor.shape, data_offsets: offsets.get(tensor) }),
  );
  if (Object.keys(metadata).length > 0) members.unshift(member(METADATA_KEY, metadata));
  const json = encodeText(`{${members.join(',')}}`);
  const length = roundUp(json.length, 8);
  if (length > MAX_HEADER_BYTES) {
    fail(
      'limit',
      `The safetensors header would pass the library's limit of ${grouped(MAX_HEADER_BYTES)} bytes. Write smaller shards or fewer tensors.`,
    );
  }
  const header = new Uint8Array(LENGTH_BYTES + length).fill(0x20);
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, LENGTH_BYTES);
  return header;
}

/** A tensor's elements as the format stores them. */
export async function* dataBytes(dtype: DType, runs: AsyncIterable<Elements>): AsyncGenerator<Uint8Array> {
  if (dtype === 'float4_e2m1fn') return yield* packNibbles(runs);
  for await (const run of runs) yield numericBytes(run);
}
