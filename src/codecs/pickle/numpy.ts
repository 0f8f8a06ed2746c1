// NumPy's scalars and arrays, as a pickle holds them. Checkpoints keep metrics and random states in them.
import { shapeText, volume, type Shape } from '../../core/model/box';
import { encodeText } from '../../core/io/bytes';
import { indices } from '../../core/collections';
import { bytesOf, type DType } from '../../core/model/dtype';
import { toNumbers, viewAs } from '../../core/tensor/elements';
import { limit } from '../../core/model/limits';
import type { MetadataValue } from '../../core/model/metadata';
import { isCount, PyObject, type PyValue } from './values';

/** A larger array is described, not spelled out. */
const MAX_VALUES = 10_000;
const CONSTRUCTOR = /^numpy\._?core\.(?:multiarray\.(scalar|_reconstruct)|numeric\.(_frombuffer))$/;
const NUMBER_CODE = /^(b1|[iu][1248]|f[248])$/;
const KINDS: Record<string, string> = { i: 'int', u: 'uint', f: 'float' };

export interface NumpyArray {
  shape: Shape;
  /** NumPy's own: `f4`, `U12`. */
  code: string;
  bigEndian: boolean;
  columnMajor: boolean;
  data: PyValue | undefined;
}

export function numpyArray({ type, args, state }: PyObject): NumpyArray | undefined {
  const match = CONSTRUCTOR.exec(type);
  if (!match) return undefined;
  const [shape, dtype, columnMajor, data] = match[2]
    ? [args[2], args[1], args[3] !== 'C' && args[3], args[0]]
    : match[1] === 'scalar'
      ? [[], args[0], false, args[1]]
      : Array.isArray(state)
        ? state.slice(1, 5)
        : [];
  if (!Array.isArray(shape) || shape.length > limit('rank') || !shape.every(isCount)) return undefined;
  if (!(dtype instanceof PyObject) || typeof dtype.args[0] !== 'string') return undefined;
  const bigEndian = Array.isArray(dtype.state) && dtype.state[1] === '>';
  // Any order but C and F comes with a list of axes, which is not followed.
  const known = typeof columnMajor !== 'string' || columnMajor === 'F';
  return {
    shape,
    code: dtype.args[0].slice(0, 20),
    bigEndian,
    columnMajor: Boolean(columnMajor),
    data: known ? data : null,
  };
}

function dtypeOf(code: string): DType | undefined {
  if (!NUMBER_CODE.test(code)) return undefined;
  return code === 'b1' ? 'bool' : (`${KINDS[code[0]]}${8 * Number(code[1])}` as DType);
}

/** Nested lists of numbers, or a description. `spend` hears how many values are made. */
export function numpyMetadata(array: NumpyArray, spend: (values: number) => void): MetadataValue {
  const { shape, code, columnMajor } = array;
  const dtype = dtypeOf(code);
  // An axis of length 0 leaves no values, but the axes before it still make lists.
  const made = volume(shape.map((length) => Math.max(length, 1)));
  const values = dtype && made <= MAX_VALUES ? flatValues(array, dtype) : undefined;
  if (!values) return `NumPy array of ${dtype ?? code}, shape ${shapeText(shape)}`;
  spend(made * Math.max(1, shape.length));
  const strides = shape.map((_, axis) => volume(columnMajor ? shape.slice(0, axis) : shape.slice(axis + 1)));
  const nested = (axis: number, at: number): MetadataValue =>
    axis === shape.length ? values[at] : indices(shape[axis]).map((i) => nested(axis + 1, at + i * strides[axis]));
  return nested(0, 0);
}

function flatValues({ shape, bigEndian, data }: NumpyArray, dtype: DType): MetadataValue[] | undefined {
  const unit = bytesOf(dtype);
  const length = volume(shape) * unit;
  // Python 2 wrote bytes as a string, which was taken for text if it could be.
  const stored = typeof data === 'string' && data.length <= length ? encodeText(data) : data;
  if (!(stored instanceof Uint8Array) || stored.length !== length) return undefined;
  const bytes = Uint8Array.from(stored, (byte, at) => (bigEndian ? stored[at ^ (unit - 1)] : byte));
  if (dtype === 'bool') return Array.from(bytes, Boolean);
  if (dtype !== 'int64' && dtype !== 'uint64') return Array.from(toNumbers(dtype, bytes));
  const wide = dtype === 'int64' ? viewAs(BigInt64Array, bytes) : viewAs(BigUint64Array, bytes);
  return Array.from(wide, (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value)));
}
