import type { DType } from '../../core/model/dtype';
import { PyGlobal, type PyValue } from '../../codecs/pickle/values';

/** PyTorch's types that are decoded. It names them as we do. */
const DECODED = new Set<string>([
  'bool',
  'int8',
  'uint8',
  'int16',
  'uint16',
  'int32',
  'uint32',
  'int64',
  'uint64',
  'qint8',
  'quint8',
  'qint32',
  'float8_e4m3fn',
  'float8_e4m3fnuz',
  'float8_e5m2',
  'float8_e5m2fnuz',
  'float8_e8m0fnu',
  'float16',
  'bfloat16',
  'float32',
  'float64',
  'complex64',
  'complex128',
] satisfies DType[]);

/** By the word before `Storage` in the class's name: the type of its elements, and the bytes of one. */
export const STORAGE_CLASSES = new Map<string, [type: string, unit: number]>([
  ['Untyped', ['uint8', 1]],
  ['Bool', ['bool', 1]],
  ['Char', ['int8', 1]],
  ['Byte', ['uint8', 1]],
  ['Short', ['int16', 2]],
  ['Int', ['int32', 4]],
  ['Long', ['int64', 8]],
  ['Half', ['float16', 2]],
  ['BFloat16', ['bfloat16', 2]],
  ['Float', ['float32', 4]],
  ['Double', ['float64', 8]],
  ['ComplexFloat', ['complex64', 8]],
  ['ComplexDouble', ['complex128', 16]],
  ['QInt8', ['qint8', 1]],
  ['QUInt8', ['quint8', 1]],
  ['QInt32', ['qint32', 4]],
  ['QUInt4x2', ['quint4x2', 1]],
  ['QUInt2x4', ['quint2x4', 1]],
]);

export function decodedType(type: string): DType | undefined {
  return DECODED.has(type) ? (type as DType) : undefined;
}

/** `float32` for the global `torch.float32`. */
export function typeNamedBy(value: PyValue | undefined): string {
  return value instanceof PyGlobal ? value.name.slice(0, 100).replace(/^torch\./, '') : 'unknown';
}
