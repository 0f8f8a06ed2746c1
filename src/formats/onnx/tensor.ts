import { damagedSlice } from '../../codecs/damage';
import { isFourBit, unpackNibbles } from '../../codecs/nibbles';
import { WIRE, type Field } from '../../codecs/protobuf/read';
import { isFixedWidth, repeatedFieldDecoder } from '../../codecs/protobuf/repeated-field';
import { rawBytes, rawSlice } from '../../codecs/raw-slice';
import { isProblem } from '../../codecs/shards/shard';
import { checkedShape, volume, wholeBox, type Shape } from '../../core/model/box';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import type { DType } from '../../core/model/dtype';
import type { Slice, SliceData, Tensor } from '../../core/model/tensor';
import { cutShort, opaqueTensor, unreadableSlice } from '../../core/tensor/plain-slice';
import { warning, type Problem } from '../../core/model/problem';
import { ONNX_DTYPES, undecodedName, VALUE_FIELDS } from './dtypes';
import type { ProtoFile } from '../../codecs/protobuf/proto-file';

export const TENSOR = { dims: 1, dataType: 2, segment: 3, name: 8, rawData: 9, externalData: 13, dataLocation: 14 };
const EXTERNAL = 1;
const TYPED = new Set<number>(Object.values(VALUE_FIELDS));

/** The file that a `location` names, or why it is not there. */
export type Locate = (location: string) => ByteSource | Problem;

/** Where a repeated field lies: from its first value to its last, over one run or several. */
export interface Runs extends ByteRange {
  number: number;
  count: number;
  packed: boolean;
}

interface TensorProto {
  name: string;
  dims: number[];
  dataType: number;
  segmented: boolean;
  raw?: Field;
  typed: Map<number, Runs>;
  isExternal: boolean;
  external: Map<string, string>;
}

export function withRun(runs: Runs | undefined, { number, wire, offset, length }: Field): Runs {
  const first = runs?.offset ?? offset;
  const count = (runs?.count ?? 0) + 1;
  return { number, offset: first, length: offset + length - first, count, packed: wire === WIRE.delimited };
}

async function parse(file: ProtoFile, message: Field): Promise<TensorProto> {
  const proto: TensorProto = {
    name: '',
    dims: [],
    dataType: 0,
    segmented: false,
    typed: new Map(),
    isExternal: false,
    external: new Map(),
  };
  for await (const field of file.fields(message)) {
    const { number } = field;
    if (TYPED.has(number)) proto.typed.set(number, withRun(proto.typed.get(number), field));
    else if (number === TENSOR.dims) await file.addDims(field, proto.dims);
    else if (number === TENSOR.dataType) proto.dataType = field.value;
    else if (number === TENSOR.segment) proto.segmented = true;
    else if (number === TENSOR.name) proto.name = await file.text(field);
    else if (number === TENSOR.rawData) proto.raw = field;
    else if (number === TENSOR.dataLocation) proto.isExternal = field.value === EXTERNAL;
    else if (number === TENSOR.externalData) {
      const pair = await file.message(field);
      proto.external.set(pair.text(1), pair.text(2));
    }
  }
  return proto;
}

/** Undefined if the file ends before the tensor's raw data begins, since its name or shape may then be lost. */
export async function readTensor(file: ProtoFile, message: Field, locate: Locate): Promise<Tensor | undefined> {
  const proto = await parse(file, message);
  if (file.isCut(message) && !proto.raw) return undefined;
  const { name, dataType, raw } = proto;
  const { source } = file;
  const { path } = source;
  const shape = checkedShape(proto.dims, `Tensor "${name}" of ${path}`);
  const [dtype, number = 0] = ONNX_DTYPES.get(dataType) ?? [];
  if (!dtype || proto.segmented) {
    const type = dtype ? `${dtype} segment` : undecodedName(dataType);
    const why = warning('unsupported', `${path} uses ${type}, which is not decoded.`, { file: path });
    return opaqueTensor(name, type, shape, raw?.length ?? message.length, why);
  }
  const slice = (): Slice => {
    if (proto.isExternal) return externalSlice(path, proto.external, dtype, shape, locate);
    if (raw && dtype !== 'string') return rawSlice(source, raw, dtype, shape);
    const runs = proto.typed.get(number) ?? { number, offset: message.offset, length: 0, count: 0, packed: false };
    return typedSlice(file, message, runs, dtype, shape);
  };
  return { name, dtype, shape, slices: [slice()] };
}

function externalSlice(model: string, pairs: Map<string, string>, dtype: DType, shape: Shape, locate: Locate): Slice {
  const bytes = rawBytes(dtype, shape);
  const location = pairs.get('location');
  const [offset, length] = [pairs.get('offset'), pairs.get('length')].map((text = '0') =>
    /^\d{1,15}$/.test(text) ? Number(text) : NaN,
  );
  if (!location || Number.isNaN(offset + length) || dtype === 'string') {
    return damagedSlice(model, shape, bytes, 'it gives an impossible place for external data');
  }
  const source = locate(location);
  if (isProblem(source)) return unreadableSlice(wholeBox(shape), source.file ?? model, bytes, source);
  return rawSlice(source, { offset, length: length || bytes }, dtype, shape, model);
}

/** Values in a repeated field of `message`. */
export function typedSlice(file: ProtoFile, message: ByteRange, runs: Runs, dtype: DType, shape: Shape): Slice {
  const { source } = file;
  const { number, offset, length } = runs;
  const box = wholeBox(shape);
  if (isFixedWidth(dtype) && runs.count === 1) return rawSlice(source, runs, dtype, shape);
  if (file.isCut(message)) return unreadableSlice(box, source.path, length, cutShort(source));
  if (runs.count === 0 && volume(shape) > 0) return damagedSlice(source.path, shape, 0, 'a tensor has no values');
  const packed = isFourBit(dtype);
  const decode = repeatedFieldDecoder({
    message,
    number,
    dtype: packed ? 'uint8' : dtype,
    count: packed ? rawBytes(dtype, shape) : volume(shape),
    subject: `A tensor in ${source.path}`,
  });
  const stored: SliceData['read'] = (start, end) => decode(source, start, end);
  const read: SliceData['read'] = packed ? (start, end) => unpackNibbles(stored, start, end) : stored;
  return { ...box, file: source.path, offset, bytes: length, open: async () => ({ offset, length, read }) };
}
