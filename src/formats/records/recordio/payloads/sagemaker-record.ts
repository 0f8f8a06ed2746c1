// SageMaker's `Record` message: https://docs.aws.amazon.com/sagemaker/latest/dg/cdf-training.html
import { Message } from '../../../../codecs/protobuf/read';
import type { Shape } from '../../../../core/model/box';
import { concatBytes } from '../../../../core/io/bytes';
import { bytesOf } from '../../../../core/model/dtype';
import { bytesOfView } from '../../../../core/tensor/elements';
import { fail } from '../../../../core/model/problem';

export const MAP_FIELDS = { features: 1, label: 2 };
export const TENSOR_FIELDS = { float32: 2, float64: 3, int32: 7 };
const STRING_FIELDS = { uid: 3, metadata: 4, configuration: 5 };
const BYTES_FIELD = 9;

export type FeatureType = keyof typeof TENSOR_FIELDS;
export const FEATURE_TYPES: FeatureType[] = ['float32', 'float64', 'int32'];

export interface TensorFeature {
  /** `features/NAME` or `label/NAME`. */
  name: string;
  dtype: FeatureType;
  values: Uint8Array;
  count: number;
  /** Flat positions of the values, if the tensor is sparse. */
  keys: number[];
  /** Empty if the record gives none. */
  shape: Shape;
}

export interface SageMakerRecord {
  tensors: TensorFeature[];
  blobs: { name: string; items: Uint8Array[]; contentType: string }[];
  strings: [name: string, value: string][];
}

/** Undefined if the bytes are no such message. */
export function parseRecord(bytes: Uint8Array): SageMakerRecord | undefined {
  try {
    return parse(new Message(bytes, 'A record'));
  } catch {
    return undefined;
  }
}

function parse(message: Message): SageMakerRecord | undefined {
  const record: SageMakerRecord = { tensors: [], blobs: [], strings: [] };
  for (const [map, number] of Object.entries(MAP_FIELDS)) {
    for (const entry of message.messages(number)) {
      const name = `${map}/${entry.text(1)}`;
      const value = entry.message(2);
      const dtype = FEATURE_TYPES.find((type) => value.has(TENSOR_FIELDS[type]));
      if (dtype) record.tensors.push(parseTensor(name, dtype, value.message(TENSOR_FIELDS[dtype])));
      else if (value.has(BYTES_FIELD)) {
        const blob = value.message(BYTES_FIELD);
        record.blobs.push({ name, items: blob.runs(1), contentType: blob.text(2) });
      }
    }
  }
  for (const [name, number] of Object.entries(STRING_FIELDS)) {
    if (message.has(number)) record.strings.push([name, message.text(number)]);
  }
  return record.tensors.length + record.blobs.length > 0 ? record : undefined;
}

function parseTensor(name: string, dtype: FeatureType, tensor: Message): TensorFeature {
  const values = dtype === 'int32' ? bytesOfView(Int32Array.from(tensor.ints(1))) : concatBytes(tensor.runs(1));
  const count = values.length / bytesOf(dtype);
  if (!Number.isInteger(count)) fail('corrupt', `${name} ends inside a value.`);
  return { name, dtype, values, count, keys: tensor.ints(2), shape: tensor.ints(3) };
}
