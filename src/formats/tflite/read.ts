// A TensorFlow Lite model's constants: the tensors whose buffers have bytes.
import { failDamaged } from '../../codecs/damage';
import { rawSlice } from '../../codecs/raw-slice';
import { memorySource, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { checkedShape, wholeBox, type Shape } from '../../core/model/box';
import type { Checkpoint } from '../../core/model/checkpoint';
import { kindOf, type DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import { error, warning, type Problem } from '../../core/model/problem';
import type { Quantizer, Tensor } from '../../core/model/tensor';
import { opaqueTensor, plainSlice } from '../../core/tensor/plain-slice';
import { secondaryFiles } from '../format';
import { FlatBuffer, type Table } from './flat-buffer';

const MODEL = { version: 0, subgraphs: 2, description: 3, buffers: 4 };
const TENSOR = { shape: 0, type: 1, buffer: 2, name: 3, quantization: 4, sparsity: 6 };
const BUFFER = { data: 0, offset: 1, size: 2 };
const QUANTIZATION = { scales: 2, zeroPoints: 3, axis: 6 };
/** By their number in the schema. Strings, resources and variants are not decoded. */
// prettier-ignore
const TYPES: (DType | undefined)[] = [
  'float32', 'float16', 'int32', 'uint8', 'int64', undefined, 'bool', 'int16', 'complex64', 'int8',
  'float64', 'complex128', 'uint64', undefined, undefined, 'uint32', 'uint16', 'int4', 'bfloat16',
];
const STRING = 5;

export const find = secondaryFiles(open);

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const model = await new FlatBuffer(source).table(0);
  const buffers: ByteRange[] = [];
  for (const buffer of await model.tables(MODEL.buffers)) {
    const offset = await buffer.unsigned(BUFFER.offset, 8);
    buffers.push(
      offset > 1 ? { offset, length: await buffer.unsigned(BUFFER.size, 8) } : await buffer.vector(BUFFER.data),
    );
  }
  const tensors = new Map<string, Tensor>();
  const owners = new Map<ByteRange, string>();
  const problems: Problem[] = [];
  const subgraphs = await model.tables(MODEL.subgraphs);
  for (const [number, subgraph] of subgraphs.entries()) {
    for (const [index, table] of (await subgraph.tables(0)).entries()) {
      const data =
        buffers.at(await table.unsigned(TENSOR.buffer, 4)) ??
        failDamaged(path, 'a tensor names a buffer that it does not have');
      if (data.length === 0) continue;
      const own = await table.text(TENSOR.name);
      const name = own === '' || tensors.has(own) ? `${own}#${number}.${index}` : own;
      const tensor = await constantOf(source, table, name, data);
      const quantizer = kindOf(tensor.dtype) === 'int' ? await quantizerOf(source, table, tensor, problems) : undefined;
      checkLimit('tensors', tensors.set(name, { ...tensor, quantizer, tiedTo: owners.get(data) }).size, path);
      if (!owners.has(data)) owners.set(data, name);
    }
  }
  return {
    files: [{ path, size, role: 'model', rest: 'header' }],
    tensors: [...tensors.values()],
    metadata: {
      version: await model.unsigned(MODEL.version, 4),
      description: await model.text(MODEL.description),
      subgraphs: subgraphs.length,
    },
    problems,
  };
}

async function constantOf(source: ByteSource, table: Table, name: string, data: ByteRange): Promise<Tensor> {
  const file = source.path;
  const shape = checkedShape(await table.shape(TENSOR.shape), `Tensor "${name}" of ${file}`);
  const code = await table.unsigned(TENSOR.type, 1);
  const dtype = TYPES.at(code);
  if (!dtype || table.has(TENSOR.sparsity)) {
    const type = dtype ? `sparse ${dtype}` : code === STRING ? 'string' : `type ${code}`;
    const why = warning('unsupported', `${file} holds ${type} constants, whose values are not decoded.`, { file });
    return opaqueTensor(name, type, shape, data.length, why);
  }
  return { name, dtype, shape, slices: [rawSlice(source, data, dtype, shape)] };
}

async function quantizerOf(
  source: ByteSource,
  table: Table,
  { name, shape }: Tensor,
  problems: Problem[],
): Promise<Quantizer | undefined> {
  const settings = await table.table(TENSOR.quantization);
  const scales = await settings?.vector(QUANTIZATION.scales);
  if (!settings || !scales?.length) return undefined;
  const zeros = await settings.vector(QUANTIZATION.zeroPoints);
  // The converter gives a depthwise layer's bias the axis of its filter.
  const axis = shape.length === 1 ? 0 : await settings.unsigned(QUANTIZATION.axis, 4);
  const isInside = scales.offset + 4 * scales.length <= source.size && zeros.offset + 8 * zeros.length <= source.size;
  if (!isInside || ![1, shape[axis]].includes(scales.length) || ![0, scales.length].includes(zeros.length)) {
    const message = `${source.path} is damaged: the scales of "${name}" do not fit its shape, so it is shown only as stored.`;
    problems.push(error('corrupt', message, { file: source.path }));
    return undefined;
  }
  const vector = (from: ByteSource, offset: number, dtype: DType, size: Shape = [scales.length]): Tensor => ({
    name,
    dtype,
    shape: size,
    slices: [plainSlice(from, offset, dtype, wholeBox(size))],
  });
  return {
    axis,
    scheme: 'tflite',
    per: scales.length > 1 ? 'channel' : 'tensor',
    roundsOnce: true,
    scales: vector(source, scales.offset, 'float32'),
    zeroPoints:
      zeros.length > 0
        ? vector(source, zeros.offset, 'int64')
        : vector(memorySource(source.path, new Uint8Array(scales.length)), 0, 'int8'),
  };
}
