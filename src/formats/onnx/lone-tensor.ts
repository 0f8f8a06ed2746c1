// A TensorProto that is a whole file, as in a model's test_data_set_0 folder.
import { isFourBit } from '../../codecs/nibbles';
import type { ProtoFile } from '../../codecs/protobuf/proto-file';
import { WIRE } from '../../codecs/protobuf/read';
import { baseName, withoutExtension } from '../../core/io/paths';
import { limit } from '../../core/model/limits';
import { isBadData } from '../../core/model/problem';
import { volume } from '../../core/model/box';
import type { Tensor } from '../../core/model/tensor';
import { singleFile, type Candidate } from '../format';
import { readTensor, TENSOR } from './tensor';

/** Strings are a field each, so a tensor may have any number. This many show what the file is. */
const MAX_CHECKED_FIELDS = 1000;
/** The lists of values, the name, the raw data, the doc string and the metadata. */
const DELIMITED = new Set([4, 5, 6, 7, 8, 9, 10, 11, 12, 16]);

/** There is no magic. Every field must be a tensor's, and the shape and the type must agree with the data. */
export async function findLoneTensor(file: ProtoFile): Promise<Candidate | undefined> {
  const { source } = file;
  const { path, size } = source;
  let found: Tensor | undefined;
  try {
    const length = await messageLength(file);
    const field = { number: 0, wire: WIRE.delimited, value: 0, offset: 0, length };
    found = length > 0 ? await readTensor(file, field, () => source) : undefined;
  } catch (thrown) {
    if (!isBadData(thrown)) throw thrown;
  }
  if (!found || !agrees(found)) return undefined;
  const tensors: Tensor[] = [{ ...found, name: found.name || withoutExtension(baseName(path)), storedAs: 'lone' }];
  const checkpoint = {
    files: [{ path, size, role: 'tensor', rest: 'header' as const }],
    tensors,
    metadata: {},
    problems: [],
  };
  return { ...singleFile(source, async () => checkpoint), secondary: true };
}

/** It is more than the file's size if that is cut short, and 0 if it has no type or some field is not a tensor's. */
async function messageLength(file: ProtoFile): Promise<number> {
  let [count, end, hasType] = [0, 0, false];
  for await (const { number, wire, offset, length } of file.fields()) {
    const isNumber = number === TENSOR.dims || number === TENSOR.dataType || number === TENSOR.dataLocation;
    const fits =
      wire === WIRE.varint ? isNumber : wire === WIRE.delimited && (number === TENSOR.dims || DELIMITED.has(number));
    if (!fits) return 0;
    hasType ||= number === TENSOR.dataType;
    if (++count > MAX_CHECKED_FIELDS && hasType) return file.source.size;
    if (count > limit('fields')) return 0;
    end = offset + length;
  }
  return hasType ? end : 0;
}

/** The reader has checked the size of raw and fixed-width data. A varint takes a byte at least. */
function agrees({ dtype, shape, slices: [{ fault, bytes }] }: Tensor): boolean {
  if (fault && fault.code !== 'truncated') return false;
  const count = volume(shape);
  return count === 0 ? bytes === 0 : bytes >= (isFourBit(dtype) ? count / 2 : dtype === 'string' ? count - 1 : count);
}
