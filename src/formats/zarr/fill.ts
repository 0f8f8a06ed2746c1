// A header's `fill_value`, as the bytes of one element.
import { bytesOf, isSignedInt, kindOf, type DType } from '../../core/model/dtype';
import type { MetadataValue } from '../../core/model/metadata';
import { bytesOfView } from '../../core/tensor/elements';
import { valueTable } from '../../core/tensor/narrow-types';

/** Where a type has several NaNs: the one that NumPy and ml_dtypes make. */
const QUIET_NAN: Partial<Record<DType, number>> = {
  float8_e5m2: 0x7e,
  float16: 0x7e00,
  bfloat16: 0x7fc0,
};
const NUMBER = /^(NaN|[+-]?Infinity|-?\d+)$/;

/** Undefined if it is no value of the type. */
export function fillBytes(dtype: DType, fill: MetadataValue): Uint8Array | undefined {
  if (fill === null) return new Uint8Array(bytesOf(dtype));
  if (kindOf(dtype) === 'float') return floatBytes(dtype, fill);
  if (kindOf(dtype) !== 'complex') return integerBytes(dtype, typeof fill === 'boolean' ? Number(fill) : fill);
  const parts = Array.isArray(fill) ? fill : [fill, 0];
  const [real, imaginary] = parts.map((part) => floatBytes(dtype === 'complex64' ? 'float32' : 'float64', part));
  return parts.length === 2 && real && imaginary ? Uint8Array.of(...real, ...imaginary) : undefined;
}

function littleEndian(bits: bigint | number, dtype: DType): Uint8Array {
  return bytesOfView(BigUint64Array.of(BigInt(bits))).subarray(0, bytesOf(dtype));
}

/** One past 2^53 comes as its digits. */
function integerBytes(dtype: DType, fill: MetadataValue): Uint8Array | undefined {
  const isInteger = typeof fill === 'string' ? /^-?\d+$/.test(fill) : Number.isInteger(fill);
  if (!isInteger) return undefined;
  const value = BigInt(fill as string | number);
  const width = dtype === 'bool' ? 1 : dtype.endsWith('int4') ? 4 : 8 * bytesOf(dtype);
  const bits = BigInt.asUintN(width, value);
  return (isSignedInt(dtype) ? BigInt.asIntN(width, value) : bits) === value ? littleEndian(bits, dtype) : undefined;
}

function floatBytes(dtype: DType, fill: MetadataValue): Uint8Array | undefined {
  if (typeof fill === 'string' && /^0x[\da-f]+$/i.test(fill))
    return fill.length === 2 + 2 * bytesOf(dtype) ? littleEndian(BigInt(fill), dtype) : undefined;
  if (typeof fill !== 'number' && !(typeof fill === 'string' && NUMBER.test(fill))) return undefined;
  const value = Number(fill);
  if (dtype === 'float64')
    return Number.isNaN(value) ? littleEndian(0x7ff8n << 48n, dtype) : bytesOfView(Float64Array.of(value));
  if (dtype === 'float32')
    return Number.isNaN(value) ? littleEndian(0x7fc00000, dtype) : bytesOfView(Float32Array.of(value));
  const code = narrowCode(dtype, value);
  return code < 0 ? undefined : littleEndian(code, dtype);
}

/** Writers round the value to the type first, so one that the type does not have gives -1. */
function narrowCode(dtype: DType, value: number): number {
  const quiet = Number.isNaN(value) ? QUIET_NAN[dtype] : undefined;
  return quiet ?? valueTable(dtype).findIndex((each) => Object.is(each, Math.fround(value)));
}
