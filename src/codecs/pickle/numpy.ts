// NumPy's scalars and arrays, as a pickle holds them.
import { rowMajorStrides, shapeText, volume, type Shape } from '../../core/model/box';
import { encodeText } from '../../core/io/bytes';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { toNumbers, viewAs } from '../../core/tensor/elements';
import { limit } from '../../core/model/limits';
import type { MetadataValue } from '../../core/model/metadata';
import { littleEndianCopy } from '../byte-order';
import { parseDescr, type ElementType } from '../numpy/dtypes';
import { nestedLists } from '../numpy/nested-lists';
import { isJoblibWrapper } from './joblib';
import { isCount, PyGlobal, PyObject, type PyValue } from './values';

/** A larger array is described, not spelled out. */
const MAX_VALUES = 10_000;
const MAX_CODE_LENGTH = 40;
const CONSTRUCTOR =
  /^numpy\.(?:_?core\.(?:multiarray\.(scalar|_reconstruct)|numeric\.(_frombuffer))|ma\.core\.(_mareconstruct))$/;
const ML_DTYPES: DType[] = [
  'bfloat16',
  'float8_e4m3fn',
  'float8_e4m3fnuz',
  'float8_e5m2',
  'float8_e5m2fnuz',
  'float8_e8m0fnu',
];

export interface NumpyArray {
  /** Such as `np.float32(1)`. An array of shape () is none. */
  scalar: boolean;
  shape: Shape;
  strides: Shape;
  /** NumPy's own: `f4`, `U12`. */
  code: string;
  /** Undefined for one that is not decoded. */
  type: ElementType | undefined;
  data: PyValue | undefined;
}

export function numpyArray({ type, args, state }: PyObject): NumpyArray | undefined {
  const [, plain, buffer, masked] = CONSTRUCTOR.exec(type) ?? [];
  const wrapped = state instanceof Map && isJoblibWrapper(type);
  if (!plain && !buffer && !masked && !wrapped) return undefined;
  const scalar = plain === 'scalar';
  const partsOf = (): (PyValue | undefined)[] => {
    if (wrapped) return [state.get('shape'), state.get('dtype'), state.get('order'), args[0]];
    if (buffer) return [args[2], args[1], args[3], args[0]];
    if (scalar) return [[], args[0], 'C', args[1]];
    return Array.isArray(state) ? state.slice(1, 5) : [];
  };
  const [shape, dtype, order, data] = partsOf();
  if (!Array.isArray(shape) || shape.length > limit('rank') || !shape.every(isCount)) return undefined;
  const layout = layoutOf(shape, order, args[4]);
  const named = dtype instanceof PyObject ? dtype.args[0] : undefined;
  const code = named instanceof PyGlobal ? named.name : named;
  if (!layout || !(dtype instanceof PyObject) || typeof code !== 'string') return undefined;
  const bigEndian = Array.isArray(dtype.state) && dtype.state[1] === '>';
  const spelled = `${masked ? 'masked ' : ''}${code.slice(0, MAX_CODE_LENGTH)}`;
  return { ...layout, scalar, code: spelled, type: elementType(spelled, bigEndian), data };
}

/** `order` is a letter, or whether it is column-major. K means row-major, and then transposed by `axes`. */
function layoutOf(
  shape: Shape,
  order: PyValue | undefined,
  axes: PyValue | undefined,
): Pick<NumpyArray, 'shape' | 'strides'> | undefined {
  const strides = rowMajorStrides(shape);
  if (order === 'C' || order === false || order === 0) return { shape, strides };
  if (order === 'F' || order === true || order === 1)
    return { shape, strides: rowMajorStrides(shape.toReversed()).reverse() };
  if (order !== 'K' || !Array.isArray(axes) || axes.length !== shape.length || !axes.every(isCount)) return undefined;
  if (!shape.every((_, axis) => axes.includes(axis))) return undefined;
  return { shape: axes.map((axis) => shape[axis]), strides: axes.map((axis) => strides[axis]) };
}

function elementType(code: string, bigEndian: boolean): ElementType | undefined {
  const dtype = ML_DTYPES.find((name) => code === `ml_dtypes.${name}`);
  return dtype
    ? { dtype, width: bytesOf(dtype), bigEndian, unicode: false }
    : parseDescr((bigEndian ? '>' : '<') + code);
}

/** An array of objects is one more container: nested lists, or for shape () the object itself. */
export function objectsIn({ code, shape, data }: NumpyArray): PyValue | undefined {
  if (!/^O\d?$/.test(code) || !Array.isArray(data) || data.length !== volume(shape)) return undefined;
  return data.length === 0 ? [] : nestedLists(data, shape);
}

/** Python 2 wrote bytes as a string, which was taken for text if it could be. */
export function heldBytes({ data }: NumpyArray): Uint8Array | undefined {
  return typeof data === 'string' ? encodeText(data) : data instanceof Uint8Array ? data : undefined;
}

export function describeArray({ type, code, shape }: NumpyArray): string {
  return `NumPy array of ${type && type.dtype !== 'string' ? type.dtype : code}, shape ${shapeText(shape)}`;
}

/** Nested lists of numbers, or a description. `spend` is called with the number of values made. */
export function numpyMetadata(array: NumpyArray, spend: (values: number) => void): MetadataValue {
  const { shape, strides } = array;
  // An axis of length 0 leaves no values, but the axes before it still make lists.
  const made = volume(shape.map((length) => Math.max(length, 1)));
  const values = made <= MAX_VALUES ? flatValues(array) : undefined;
  if (!values) return describeArray(array);
  spend(made * Math.max(1, shape.length));
  return nestedLists(values, shape, strides);
}

function flatValues(array: NumpyArray): MetadataValue[] | undefined {
  const { shape, type, data } = array;
  if (!type || type.dtype === 'string' || kindOf(type.dtype) === 'complex') return undefined;
  const { dtype, width, bigEndian } = type;
  const length = volume(shape) * width;
  const stored = typeof data === 'string' && data.length > length ? undefined : heldBytes(array);
  if (stored?.length !== length) return undefined;
  const bytes = littleEndianCopy(dtype, stored, bigEndian);
  if (dtype === 'bool') return Array.from(bytes, Boolean);
  if (dtype !== 'int64' && dtype !== 'uint64') return Array.from(toNumbers(dtype, bytes));
  const wide = dtype === 'int64' ? viewAs(BigInt64Array, bytes) : viewAs(BigUint64Array, bytes);
  return Array.from(wide, (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value)));
}
