import { bytesOf, kindOf, type DType } from '../model/dtype';
import { toNumbers, type Elements } from '../tensor/elements';
import { elementTexts } from './element-text';

/** How values are written. A number is a count of significant digits, and applies to floats alone. */
export type Notation = 'exact' | 'hex' | 'bits' | number;

const EXPONENT_BITS: Partial<Record<DType, number>> = { float16: 5, bfloat16: 8, float32: 8, float64: 11 };

/** Types narrower than a byte come one to a byte. */
function bitsOf(dtype: DType): number {
  return /^(u?int4|float4_.*)$/.test(dtype) ? 4 : 8 * bytesOf(dtype);
}

/** A float's sign, exponent and fraction are set apart, and an integer's bytes. */
function fieldsOf(dtype: DType, bits: string): string[] {
  if (kindOf(dtype) !== 'float') return bits.match(/.{1,8}/g) ?? [];
  const exponent = EXPONENT_BITS[dtype] ?? Number(/_e(\d)/.exec(dtype)?.[1]);
  return exponent === bits.length ? [bits] : [bits[0], bits.slice(1, 1 + exponent), bits.slice(1 + exponent)];
}

function patternTexts(dtype: DType, bytes: Uint8Array, notation: 'hex' | 'bits'): string[] {
  const [unit, width] = [bytesOf(dtype), bitsOf(dtype)];
  const [radix, perByte] = notation === 'hex' ? [16, 2] : [2, 8];
  return Array.from({ length: bytes.length / unit }, (_, at) => {
    const digits = Array.from(bytes.subarray(at * unit, (at + 1) * unit), (byte) =>
      byte.toString(radix).padStart(perByte, '0'),
    );
    const pattern = digits
      .reverse()
      .join('')
      .slice((-width * perByte) / 8);
    return notation === 'hex' ? `0x${pattern}` : fieldsOf(dtype, pattern).join(' ');
  });
}

/** The notations that mean something for a type. */
export function notationsFor(dtype: DType): Notation[] {
  const kind = kindOf(dtype);
  if (kind === 'float') return ['exact', 2, 3, 4, 6, 'hex', 'bits'];
  return kind === 'int' ? ['exact', 'hex', 'bits'] : ['exact'];
}

/** The most characters that a value takes, so that no number is ever cut. */
export function charactersFor(dtype: DType, notation: Notation): number {
  const bytes = bytesOf(dtype);
  if (notation === 'hex') return 2 + 2 * bytes;
  if (notation === 'bits') return bitsOf(dtype) + Math.max(2, bytes - 1);
  if (notation !== 'exact') return notation + (bytes === 8 ? 7 : 6);
  return {
    bool: 5,
    int: bytes === 8 ? 20 : 2 * bytes + 3,
    float: bytes === 8 ? 24 : 15,
    complex: bytes === 8 ? 31 : 49,
    string: 28,
    opaque: 0,
  }[kindOf(dtype)];
}

export function textsIn(notation: Notation, dtype: DType, elements: Elements): string[] {
  if (notation === 'exact' || Array.isArray(elements)) return elementTexts(dtype, elements);
  if (typeof notation === 'string') return patternTexts(dtype, elements, notation);
  const exact = elementTexts(dtype, elements);
  return Array.from(toNumbers(dtype, elements), (value, at) => {
    if (value === 0 || !Number.isFinite(value)) return exact[at];
    return Math.abs(value) < 1e-4 ? value.toExponential(notation - 1) : value.toPrecision(notation);
  });
}
