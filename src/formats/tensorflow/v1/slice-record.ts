// Writes one slice as a `SavedTensorSlices` message.
import { bytesField, fieldHead, fieldStart, packedVarints } from '../../../codecs/protobuf/write';
import { isFixedWidth } from '../../../codecs/protobuf/repeated-field';
import type { TableRecord } from '../../../codecs/sstable/write';
import { extentFields, extentsOf } from '../protos';
import { volume } from '../../../core/model/box';
import { concatBytes, encodeText } from '../../../core/io/bytes';
import { bytesOf, type DType } from '../../../core/model/dtype';
import { fail } from '../../../core/model/problem';
import type { OutputPart } from '../../writer';
import { MAX_RECORD_BYTES, naturalBytes } from './slicing';
import { VALUE_FIELDS } from './value-fields';

/** Varints are encoded this many at a time, since they can take ten times the room. */
const BATCH = 2 ** 16;
/** Encoded values up to this size are kept from the counting pass, and not read again. */
const HELD_BYTES = 2 ** 22;

/** Whether the values take as many bytes on the wire as in memory. */
export function isPlain(dtype: DType): boolean {
  return isFixedWidth(dtype) || dtype === 'bool';
}

/** All that comes before `length` bytes of encoded values. */
export function recordHead({ tensor, box }: OutputPart, length: number): Uint8Array {
  const isPacked = tensor.dtype !== 'string' && volume(box.size) > 0;
  const run = isPacked ? [fieldHead(VALUE_FIELDS[tensor.dtype] ?? 0, length)] : [];
  const name = bytesField(1, [encodeText(tensor.name)]);
  const extents = bytesField(2, extentFields(extentsOf(box, tensor.shape)));
  return fieldStart(2, [name, extents, fieldStart(3, run, length)], length);
}

export async function sliceRecord(slice: OutputPart, key: Uint8Array): Promise<TableRecord> {
  const { length, held } = isPlain(slice.tensor.dtype) ? { length: naturalBytes(slice) } : await countValues(slice);
  const head = recordHead(slice, length);
  if (head.length + length > MAX_RECORD_BYTES) {
    const { name } = slice.tensor;
    const message = `A slice of tensor "${name}" has more than the 2 GiB of strings that TensorFlow V1 can hold. Reshard it into more slices.`;
    fail('limit', message, { tensor: name });
  }
  async function* value(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* held ?? encodedValues(slice);
    await slice.finish();
  }
  return { key, length: head.length + length, value: value() };
}

/** A length comes before its values, so varints and strings are measured first. */
async function countValues(slice: OutputPart): Promise<{ length: number; held?: Uint8Array[] }> {
  const held: Uint8Array[] = [];
  let length = 0;
  for await (const encoded of encodedValues(slice)) {
    length += encoded.length;
    if (length <= HELD_BYTES) held.push(encoded.slice());
  }
  return length <= HELD_BYTES ? { length, held } : { length };
}

async function* encodedValues(slice: OutputPart): AsyncGenerator<Uint8Array> {
  const { dtype } = slice.tensor;
  const step = BATCH * bytesOf(dtype);
  for await (const elements of slice.read()) {
    if (Array.isArray(elements)) {
      yield concatBytes(elements.flatMap((item) => [fieldHead(VALUE_FIELDS.string ?? 0, item.length), item]));
    } else if (isFixedWidth(dtype)) yield elements;
    // Any byte but 0 is true, and one of 128 or more would not be a whole varint.
    else if (dtype === 'bool') yield elements.map((byte) => Math.min(byte, 1));
    else
      for (let at = 0; at < elements.length; at += step) yield packedVarints(dtype, elements.subarray(at, at + step));
  }
}
