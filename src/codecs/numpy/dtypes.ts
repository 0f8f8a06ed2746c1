import { bytesOf, type DType } from '../../core/model/dtype';

/** A kind and a size in bytes, as they follow the byte order in a `descr`. */
const NUMBERS = new Map<string, DType>([
  ['b1', 'bool'],
  ['i1', 'int8'],
  ['u1', 'uint8'],
  ['i2', 'int16'],
  ['u2', 'uint16'],
  ['i4', 'int32'],
  ['u4', 'uint32'],
  ['i8', 'int64'],
  ['u8', 'uint64'],
  ['f2', 'float16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
  ['c8', 'complex64'],
  ['c16', 'complex128'],
]);

export const DESCRS = new Map([...NUMBERS].map(([code, dtype]) => [dtype, (bytesOf(dtype) > 1 ? '<' : '|') + code]));

export interface ElementType {
  dtype: DType;
  /** Stored bytes of one element. */
  width: number;
  bigEndian: boolean;
  /** Strings are 32-bit code points, not bytes. */
  unicode: boolean;
}

/** Undefined for a type that is not decoded. */
export function parseDescr(descr: string): ElementType | undefined {
  const [, order, kind, size] = /^([<>|=]?)([a-zA-Z])(\d{1,10})$/.exec(descr) ?? [];
  const unicode = kind === 'U';
  const dtype = unicode || kind === 'S' ? 'string' : NUMBERS.get(kind + size);
  return dtype && { dtype, width: Number(size) * (unicode ? 4 : 1), bigEndian: order === '>', unicode };
}
