// A TensorProto in a graph. Unlike a checkpoint's, it may list fewer values than its shape has: the last then repeats.
import type { ProtoFile } from '../../../codecs/protobuf/proto-file';
import { WIRE, type Field } from '../../../codecs/protobuf/read';
import { isFixedWidth, repeatedFieldDecoder } from '../../../codecs/protobuf/repeated-field';
import { entryOf, sumOf } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import { volume, wholeBox, type Shape } from '../../../core/model/box';
import { bytesOf, type DType } from '../../../core/model/dtype';
import { checkLimit } from '../../../core/model/limits';
import { error, warning } from '../../../core/model/problem';
import type { Slice, SliceData, Tensor } from '../../../core/model/tensor';
import type { Elements } from '../../../core/tensor/elements';
import { cutShort, opaqueTensor, plainSlice, unreadableSlice } from '../../../core/tensor/plain-slice';
import { readShape, TF_DTYPES } from '../protos';
import { VALUE_FIELDS } from '../v1/value-fields';

const TENSOR = { dtype: 1, shape: 2, content: 4, float8: 18 };
const LISTS: typeof VALUE_FIELDS = { ...VALUE_FIELDS, bfloat16: 13, qint16: 7, quint16: 7 };
const REPEATS_AT_A_TIME = 2 ** 14;

export async function constantIn(file: ProtoFile, message: Field, name: string): Promise<Tensor> {
  const { source } = file;
  const { path } = source;
  const fields = new Map<number, Field[]>();
  for await (const field of file.fields(message))
    checkLimit('fields', entryOf(fields, field.number, () => []).push(field), path);
  const last = (number: number): Field | undefined => fields.get(number)?.at(-1);
  const [code, shapeField] = [last(TENSOR.dtype)?.value ?? 0, last(TENSOR.shape)];
  const shape = shapeField ? readShape(await file.message(shapeField), `Tensor "${name}" of ${path}`) : [];
  const [dtype, box] = [TF_DTYPES.get(code), wholeBox(shape)];
  const undecoded = (type: string): Tensor => {
    const why = `${path} holds constants of type ${type} in a form that is not decoded.`;
    return opaqueTensor(name, type, shape, message.length, warning('unsupported', why, { file: path }));
  };
  if (!dtype) return undecoded(`DataType ${code}`);
  const tensorOf = (slice: Slice): Tensor => ({ name, dtype, shape, slices: [slice] });
  const content = last(TENSOR.content)?.length ? last(TENSOR.content) : undefined;
  const list = LISTS[dtype];
  const runs = fields.get(list ?? TENSOR.float8) ?? [];
  const plain =
    content ?? (runs.length === 1 && (isFixedWidth(dtype) || dtype.startsWith('float8')) ? runs[0] : undefined);
  if (dtype !== 'string' && plain?.length === volume(shape) * bytesOf(dtype))
    return tensorOf(plainSlice(source, plain.offset, dtype, box));
  if (file.isCut(message)) return tensorOf(unreadableSlice(box, path, message.length, cutShort(source)));
  if (content && dtype !== 'string') {
    const fault = error('corrupt', `${path} is damaged: a constant's bytes do not fit its shape.`, { file: path });
    return tensorOf(unreadableSlice(box, path, content.length, fault));
  }
  return content || !list ? undecoded(dtype) : tensorOf(listedSlice(source, message, list, runs, dtype, shape));
}

function listedSlice(
  source: ByteSource,
  message: Field,
  number: number,
  runs: Field[],
  dtype: DType,
  shape: Shape,
): Slice {
  const { offset, length } = message;
  const reading = async (): Promise<SliceData['read']> => {
    const count = await countIn(source, runs, dtype);
    const decode = repeatedFieldDecoder({ message, number, dtype, count, subject: `A constant in ${source.path}` });
    return async function* (start, end) {
      if (start < Math.min(end, count)) yield* decode(source, start, Math.min(end, count));
      if (end <= count) return;
      let filler: Elements = dtype === 'string' ? [new Uint8Array(0)] : new Uint8Array(bytesOf(dtype));
      if (count > 0) for await (const last of decode(source, count - 1, count)) filler = last;
      for (let at = Math.max(start, count); at < end; at += REPEATS_AT_A_TIME)
        yield repeated(filler, Math.min(REPEATS_AT_A_TIME, end - at));
    };
  };
  let read: SliceData['read'] | undefined;
  const open = async (): Promise<SliceData> => ({
    offset,
    length,
    interleaved: true,
    read: (read ??= await reading()),
  });
  return { ...wholeBox(shape), file: source.path, offset, bytes: length, open };
}

async function countIn(source: ByteSource, runs: Field[], dtype: DType): Promise<number> {
  if (dtype === 'string') return runs.length;
  if (isFixedWidth(dtype)) return Math.floor(sumOf(runs, ({ length }) => length) / bytesOf(dtype));
  let count = 0;
  for (const { wire, offset, length } of runs) {
    if (wire !== WIRE.delimited) count++;
    // A varint ends with its only byte below 128.
    else for await (const chunk of source.stream(offset, length)) count += sumOf(chunk, (byte) => Number(byte < 0x80));
  }
  return count;
}

function repeated(one: Elements, times: number): Elements {
  if (Array.isArray(one)) return Array.from({ length: times }, () => one[0]);
  return new Uint8Array(one.length * times).map((_, at) => one[at % one.length]);
}
