import { orderedSlice } from '../../codecs/byte-order';
import { volume, wholeBox } from '../../core/model/box';
import type { ByteSource } from '../../core/io/byte-source';
import { bytesOfView } from '../../core/tensor/elements';
import type { SliceData, Tensor } from '../../core/model/tensor';
import { opaqueTensor, plainSlice, wholeUnits } from '../../core/tensor/plain-slice';
import { error, warning, type Problem } from '../../core/model/problem';
import type { TensorInfo } from './header';
import { BLOCK_TYPES, OTHER_TYPES, PLAIN_TYPES, type BlockType } from './types';

/** Values dequantized at a time. They stay in the processor's cache until they have been used. */
const BATCH_VALUES = 2 ** 16;

export interface TensorLocation {
  source: ByteSource;
  bigEndian: boolean;
  offset: number;
  /** Up to the next tensor or the end of the file, which is all that is known of an unknown type's size. */
  room: number;
}

export function tensorOf(info: TensorInfo, place: TensorLocation): Tensor {
  const { name, shape } = info;
  const { source, offset, bigEndian, room } = place;
  const dtype = PLAIN_TYPES.get(info.type);
  if (dtype) return { name, dtype, shape, slices: [orderedSlice(source, offset, dtype, shape, bigEndian)] };

  const file = source.path;
  const type = BLOCK_TYPES.get(info.type);
  const typeName = type?.name ?? OTHER_TYPES.get(info.type) ?? `ggml type ${info.type}`;
  const withoutValues = (why: Problem): Tensor => opaqueTensor(name, typeName, shape, room, why);
  if (!type) {
    const message = `${file} has values in ${typeName}, which Tensorglass cannot decode. They are listed without values.`;
    return withoutValues(warning('unsupported', message, { file }));
  }
  if (bigEndian) {
    const message = `${file} is big-endian, and writers disagree on the byte order inside its ${typeName} blocks. They are listed without values.`;
    return withoutValues(warning('unsupported', message, { file }));
  }
  if ((shape.at(-1) ?? 1) % type.values !== 0) {
    const message = `${file} is damaged: it has ${typeName} rows whose length is not a multiple of ${type.values}.`;
    return withoutValues(error('corrupt', message, { file }));
  }
  return blockTensor(info, type, place);
}

function blockTensor({ name, shape }: TensorInfo, type: BlockType, { source, offset }: TensorLocation): Tensor {
  const bytes = (volume(shape) / type.values) * type.bytes;
  const stored = plainSlice(source, offset, 'uint8', wholeBox([bytes]));
  const start = Math.min(offset, source.size);
  const open = async (): Promise<SliceData> => {
    const { length } = await stored.open();
    const available = length < bytes ? Math.floor(length / type.bytes) * type.values : undefined;
    return { offset, length, available, read: (from, to) => dequantized(source, start, type, from, to) };
  };
  return {
    name,
    dtype: 'float32',
    storedType: type.name,
    shape,
    slices: [{ ...stored, ...wholeBox(shape), open }],
    blocks: () => source.stream(start, bytes),
  };
}

/** Values `start` up to `end` of the blocks at `offset`. Neither has to be at the edge of a block. */
async function* dequantized(
  source: ByteSource,
  offset: number,
  type: BlockType,
  start: number,
  end: number,
): AsyncGenerator<Uint8Array> {
  if (start >= end) return;
  const dequantize = await type.load();
  const first = Math.floor(start / type.values);
  const count = Math.ceil(end / type.values) - first;
  const values = new Float32Array(Math.min(count * type.values, BATCH_VALUES));
  const batchBytes = (values.length / type.values) * type.bytes;
  let position = first * type.values;
  for await (const chunk of wholeUnits(source.stream(offset + first * type.bytes, count * type.bytes), type.bytes)) {
    for (let at = 0; at < chunk.length; at += batchBytes) {
      const blocks = chunk.subarray(at, at + batchBytes);
      const made = (blocks.length / type.bytes) * type.values;
      dequantize(blocks, values);
      yield bytesOfView(values.subarray(Math.max(start - position, 0), Math.min(end - position, made)));
      position += made;
    }
  }
}
