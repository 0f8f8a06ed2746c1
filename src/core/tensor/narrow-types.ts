import { bytesOf, isSignedInt, type DType } from '../model/dtype';

interface FloatLayout {
  exponentBits: number;
  mantissaBits: number;
  bias: number;
  /** Which codes are not numbers: IEEE's top exponent, the all-ones code, the code of -0, or none. */
  special: 'ieee' | 'all-ones' | 'negative-zero' | 'none';
}

const FLOAT_LAYOUTS: Partial<Record<DType, FloatLayout>> = {
  float16: { exponentBits: 5, mantissaBits: 10, bias: 15, special: 'ieee' },
  bfloat16: { exponentBits: 8, mantissaBits: 7, bias: 127, special: 'ieee' },
  float8_e5m2: { exponentBits: 5, mantissaBits: 2, bias: 15, special: 'ieee' },
  float8_e4m3fn: { exponentBits: 4, mantissaBits: 3, bias: 7, special: 'all-ones' },
  float8_e4m3fnuz: { exponentBits: 4, mantissaBits: 3, bias: 8, special: 'negative-zero' },
  float8_e4m3b11fnuz: { exponentBits: 4, mantissaBits: 3, bias: 11, special: 'negative-zero' },
  float8_e5m2fnuz: { exponentBits: 5, mantissaBits: 2, bias: 16, special: 'negative-zero' },
  float4_e2m1fn: { exponentBits: 2, mantissaBits: 1, bias: 1, special: 'none' },
};

function floatValue(code: number, { exponentBits, mantissaBits, bias, special }: FloatLayout): number {
  const signBit = 1 << (exponentBits + mantissaBits);
  const sign = code & signBit ? -1 : 1;
  const magnitude = code & (signBit - 1);
  const exponent = magnitude >> mantissaBits;
  const fraction = (magnitude & ((1 << mantissaBits) - 1)) / (1 << mantissaBits);
  if (special === 'ieee' && exponent === (1 << exponentBits) - 1) return fraction ? NaN : sign * Infinity;
  if (special === 'all-ones' && magnitude === signBit - 1) return NaN;
  if (special === 'negative-zero' && code === signBit) return NaN;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias));
}

function valueOfCode(dtype: DType, code: number): number {
  const layout = FLOAT_LAYOUTS[dtype];
  if (layout) return floatValue(code, layout);
  if (dtype === 'float8_e8m0fnu') return code === 0xff ? NaN : 2 ** (code - 127);
  if (dtype === 'bool') return code ? 1 : 0;
  const unused = 32 - (dtype.endsWith('int4') ? 4 : 8 * bytesOf(dtype));
  return isSignedInt(dtype) ? (code << unused) >> unused : (code << unused) >>> unused;
}

/** Types of at most 16 bits, whose every value fits in a table. */
export function isNarrow(dtype: DType): boolean {
  return bytesOf(dtype) === 1 || bytesOf(dtype) === 2;
}

const tables = new Map<DType, Float32Array>();

/** The value of each bit pattern of a narrow type. All of them are exact in float32. */
export function valueTable(dtype: DType): Float32Array {
  let table = tables.get(dtype);
  if (!table) {
    table = new Float32Array(256 ** bytesOf(dtype)).map((_, code) => valueOfCode(dtype, code));
    tables.set(dtype, table);
  }
  return table;
}
