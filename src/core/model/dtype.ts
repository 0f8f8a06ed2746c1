interface DTypeInfo {
  kind: 'bool' | 'int' | 'float' | 'complex' | 'string' | 'opaque';
  /** Bytes of one element as readers yield it. Types narrower than a byte come one to a byte. */
  bytes: number;
}

const int = (bytes: number): DTypeInfo => ({ kind: 'int', bytes });
const float = (bytes: number): DTypeInfo => ({ kind: 'float', bytes });

/** Named as in NumPy and ml_dtypes, plus TensorFlow's `qint` family, which are plain integers. */
const DTYPES = {
  bool: { kind: 'bool', bytes: 1 },
  int4: int(1),
  uint4: int(1),
  int8: int(1),
  uint8: int(1),
  int16: int(2),
  uint16: int(2),
  int32: int(4),
  uint32: int(4),
  int64: int(8),
  uint64: int(8),
  qint8: int(1),
  quint8: int(1),
  qint16: int(2),
  quint16: int(2),
  qint32: int(4),
  float4_e2m1fn: float(1),
  float8_e4m3fn: float(1),
  float8_e4m3fnuz: float(1),
  float8_e4m3b11fnuz: float(1),
  float8_e5m2: float(1),
  float8_e5m2fnuz: float(1),
  float8_e8m0fnu: float(1),
  float16: float(2),
  bfloat16: float(2),
  float32: float(4),
  float64: float(8),
  complex64: { kind: 'complex', bytes: 8 },
  complex128: { kind: 'complex', bytes: 16 },
  string: { kind: 'string', bytes: 0 },
  /** A type that is listed but not decoded. */
  opaque: { kind: 'opaque', bytes: 0 },
} satisfies Record<string, DTypeInfo>;

export type DType = keyof typeof DTYPES;

export const DTYPE_NAMES = Object.keys(DTYPES);

export function kindOf(dtype: DType): DTypeInfo['kind'] {
  return DTYPES[dtype].kind;
}

export function bytesOf(dtype: DType): number {
  return DTYPES[dtype].bytes;
}

export function isNumeric(dtype: DType): boolean {
  return bytesOf(dtype) > 0;
}

export function isIntegral(dtype: DType): boolean {
  return kindOf(dtype) === 'int' || dtype === 'bool';
}

export function isSignedInt(dtype: DType): boolean {
  return /^q?int/.test(dtype);
}

/** The numeric type that NumPy or ml_dtypes calls so. */
export function numericTypeNamed(name: string): DType | undefined {
  return Object.hasOwn(DTYPES, name) && isNumeric(name as DType) ? (name as DType) : undefined;
}
