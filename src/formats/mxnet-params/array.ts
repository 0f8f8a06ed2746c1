import type { Cursor } from '../../codecs/cursor';
import type { Window } from '../../codecs/window';
import { checkedShape, volume, wholeBox, type Shape } from '../../core/model/box';
import { checkRange } from '../../core/io/byte-source';
import { indices } from '../../core/collections';
import { bytesOf, type DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { Tensor } from '../../core/model/tensor';
import { cutShort, plainSlice } from '../../core/tensor/plain-slice';
import { ProblemError } from '../../core/model/problem';
import { csrSlice, rowSparseSlice, type DenseArray } from './sparse';

/** Room for a sparse array's four shapes at the highest rank. */
export const MAX_HEAD_BYTES = 2200;

/** An array that begins with none of these is in the legacy layout, and begins with its rank. */
const VERSIONS = new Map([
  [0xf993fac8, 1],
  [0xf993fac9, 2],
  [0xf993faca, 3],
]);
const STORAGE = { dense: 0, rowSparse: 1, csr: 2 };
const CONTEXT_BYTES = 8;

/** By type code. */
const DTYPES: readonly DType[] = [
  'float32',
  'float64',
  'float16',
  'uint8',
  'int32',
  'int8',
  'int64',
  'bool',
  'int16',
  'uint16',
  'uint32',
  'uint64',
  'bfloat16',
];

export interface StoredArray {
  /** Absent for a placeholder, which has a name but no type or values. */
  tensor?: Omit<Tensor, 'name'>;
  end: number;
}

interface Part {
  dtype: DType;
  shape: Shape;
}

interface Head {
  storage: number;
  shape: Shape;
  /** The values and then any index arrays, in the order of their data. */
  parts: Part[];
}

export async function readArray(window: Window, offset: number): Promise<StoredArray> {
  const { source } = window;
  checkRange(source, offset, 4);
  const cursor = await window.cursor(offset, MAX_HEAD_BYTES, source.path);
  let head: Head | undefined;
  try {
    head = readHead(cursor);
  } catch (thrown) {
    // A valid file has at least the count of its names after any head.
    throw offset + cursor.position + 8 > source.size ? new ProblemError(cutShort(source)) : thrown;
  }
  let end = offset + cursor.position;
  if (!head) return { end };
  const parts = head.parts.map(({ dtype, shape }): DenseArray => {
    const slice = plainSlice(source, end, dtype, wholeBox(shape));
    end += volume(shape) * bytesOf(dtype);
    return { dtype, slice };
  });
  const { storage, shape } = head;
  const slice =
    storage === STORAGE.dense ? parts[0].slice : (storage === STORAGE.csr ? csrSlice : rowSparseSlice)(shape, parts);
  return { tensor: { dtype: parts[0].dtype, shape, slices: [slice] }, end };
}

function readHead(cursor: Cursor): Head | undefined {
  const version = VERSIONS.get(cursor.u32()) ?? 0;
  if (version === 0) cursor.position = 0;
  const storage = version >= 2 ? cursor.i32() : STORAGE.dense;
  if (!Object.values(STORAGE).includes(storage)) cursor.corrupt(`an array has the unknown storage type ${storage}`);
  const storedShape = storage === STORAGE.dense ? undefined : knownShape(cursor);
  const lengths = readLengths(cursor, version > 0);
  if (!lengths || (version === 3 ? lengths.includes(-1) : lengths.length === 0)) return undefined;
  const shape = checkedShape(lengths, `An array in ${cursor.subject}`);
  cursor.skip(CONTEXT_BYTES);
  const parts = [{ dtype: readType(cursor), shape: storedShape ?? shape }];
  // The storage type is also the number of index arrays.
  while (parts.length <= storage) parts.push({ dtype: readType(cursor), shape: knownShape(cursor) });
  return { storage, shape, parts };
}

function readType(cursor: Cursor): DType {
  const code = cursor.u32();
  return DTYPES.at(code) ?? cursor.corrupt(`an array has the unknown type ${code}`);
}

/** Undefined where the rank is given as unknown. */
function readLengths(cursor: Cursor, wide: boolean): number[] | undefined {
  const rank = cursor.i32();
  if (wide && rank === -1) return undefined;
  if (rank < 0) cursor.corrupt('an array does not begin as it should');
  checkLimit('rank', rank, `An array in ${cursor.subject}`);
  return indices(rank).map(() => (wide ? Number(BigInt.asIntN(64, cursor.bigU64())) : cursor.u32()));
}

function knownShape(cursor: Cursor): Shape {
  return checkedShape(readLengths(cursor, true) ?? [-1], `An array in ${cursor.subject}`);
}
