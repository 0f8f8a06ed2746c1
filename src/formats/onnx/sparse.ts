import { damagedSlice } from '../../codecs/damage';
import type { Field } from '../../codecs/protobuf/read';
import { readIndexes, sparseSlice, type Positions } from '../../codecs/sparse/dense';
import { checkedShape, sameShape, volume, type Shape } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { opaqueTensor } from '../../core/tensor/plain-slice';
import { warning } from '../../core/model/problem';
import type { ProtoFile } from '../../codecs/protobuf/proto-file';
import { readTensor, type Locate } from './tensor';

const SPARSE = { values: 1, indices: 2, dims: 3 };

/** A SparseTensorProto, as the dense tensor that it stands for. Undefined if the file ends inside it. */
export async function readSparseTensor(file: ProtoFile, message: Field, locate: Locate): Promise<Tensor | undefined> {
  if (file.isCut(message)) return undefined;
  const { path } = file.source;
  const dims: number[] = [];
  let values: Tensor | undefined;
  let indices: Tensor | undefined;
  for await (const field of file.fields(message)) {
    if (field.number === SPARSE.values) values = await readTensor(file, field, locate);
    else if (field.number === SPARSE.indices) indices = await readTensor(file, field, locate);
    else if (field.number === SPARSE.dims) await file.addDims(field, dims);
  }
  const { name, dtype, slices } = values ?? file.corrupt('a sparse tensor has no values');
  const shape = checkedShape(dims, `Tensor "${name}" of ${path}`);
  // float8_e8m0fnu has no zero to fill the rest with.
  if (!isNumeric(dtype) || dtype === 'float8_e8m0fnu') {
    const why = warning('unsupported', `${path} has a sparse tensor of a type that is not decoded.`, { file: path });
    return opaqueTensor(name, `sparse ${dtype}`, shape, message.length, why);
  }
  const entries = volume(slices[0].size);
  const positions = positionsFrom(indices, entries, shape);
  if (!positions) {
    const why = "a sparse tensor's indices do not fit its values";
    return { name, dtype, shape, slices: [damagedSlice(path, shape, message.length, why)] };
  }
  const indexes = indices?.slices ?? [];
  return {
    name,
    dtype,
    shape,
    slices: [sparseSlice({ dtype, shape, entries, run: 1, values: slices[0], indexes, positions })],
  };
}

/** The indices are either row-major positions, or a row of coordinates for each value. */
function positionsFrom(indices: Tensor | undefined, entries: number, shape: Shape): Positions | undefined {
  if (entries === 0) return async () => new Float64Array(0);
  if (indices?.dtype !== 'int64') return undefined;
  const [slice] = indices.slices;
  const rank = shape.length;
  if (sameShape(indices.shape, [entries])) return (start, end) => readIndexes('int64', slice, start, end);
  if (!sameShape(indices.shape, [entries, rank])) return undefined;
  return async (start, end) => {
    const coordinates = await readIndexes('int64', slice, start * rank, end * rank);
    return new Float64Array(end - start).map((_, entry) =>
      shape.reduce((position, length, axis) => {
        const index = coordinates[entry * rank + axis];
        return index >= 0 && index < length ? position * length + index : NaN;
      }, 0),
    );
  };
}
