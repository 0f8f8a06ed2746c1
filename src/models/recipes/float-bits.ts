// Conversions between float types, on bit patterns, so that every result is NumPy's and ml_dtypes' own, NaNs included.

const FLOAT32 = new Float32Array(1);
const FLOAT32_BITS = new Uint32Array(FLOAT32.buffer);
const FLOAT64 = new Float64Array(1);
const FLOAT64_BITS = new Uint32Array(FLOAT64.buffer);

/** `value >>> shift`, rounded to nearest even. `sticky` says that bits below `value` were set. */
function roundedShift(value: number, shift: number, sticky: boolean): number {
  const high = value >>> shift;
  const rest = value & ((1 << shift) - 1);
  const half = 1 << (shift - 1);
  return high + Number(rest > half || (rest === half && (sticky || (high & 1) === 1)));
}

/** Makes a float16 of a wider float's parts: `mantissa` is the top `bits` bits of its fraction. */
function halfOf(sign: number, exponent: number, mantissa: number, bits: number, sticky: boolean): number {
  if (exponent > 15) return sign | 0x7c00;
  if (exponent < -25) return sign;
  // A carry out of the fraction raises the exponent, up to infinity if need be.
  if (exponent >= -14) return sign | roundedShift(((exponent + 15) << bits) | mantissa, bits - 10, sticky);
  return sign | roundedShift((1 << bits) | mantissa, bits - 24 - exponent, sticky);
}

/** A NaN keeps the top of its payload, and stays a NaN if that is all zeros. */
function halfNaN(sign: number, payload: number): number {
  return sign | 0x7c00 | (payload || 1);
}

export function float32ToFloat16(bits: number): number {
  const sign = (bits >>> 16) & 0x8000;
  const mantissa = bits & 0x7fffff;
  if ((bits & 0x7fffffff) > 0x7f800000) return halfNaN(sign, mantissa >>> 13);
  return halfOf(sign, ((bits >>> 23) & 0xff) - 127, mantissa, 23, false);
}

/** In one rounding. Going by way of float32 would round twice. */
export function float64ToFloat16(low: number, high: number): number {
  const sign = (high >>> 16) & 0x8000;
  const mantissa = high & 0xfffff;
  if (isFloat64NaN(low, high)) return halfNaN(sign, mantissa >>> 10);
  return halfOf(sign, ((high >>> 20) & 0x7ff) - 1023, mantissa, 20, low !== 0);
}

export function float32ToBfloat16(bits: number): number {
  if ((bits & 0x7fffffff) > 0x7f800000) return ((bits >>> 16) & 0x8000) | 0x7fc0;
  return (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}

export function float16ToFloat32(bits: number): number {
  const sign = (bits & 0x8000) << 16;
  const exponent = (bits >>> 10) & 0x1f;
  const mantissa = bits & 0x3ff;
  if (exponent > 0) return sign | ((exponent === 0x1f ? 0xff : exponent + 112) << 23) | (mantissa << 13);
  FLOAT32[0] = mantissa * 2 ** -24;
  return sign | FLOAT32_BITS[0];
}

export function float64ToFloat32(low: number, high: number): number {
  if (isFloat64NaN(low, high)) return (high & 0x80000000) | 0x7fc00000 | ((high & 0xfffff) << 3) | (low >>> 29);
  FLOAT64_BITS[0] = low;
  FLOAT64_BITS[1] = high;
  FLOAT32[0] = FLOAT64[0];
  return FLOAT32_BITS[0];
}

/** Writes two words. `quiet` is what the processor does to a signalling NaN; NumPy's own float16 code leaves it. */
export function float32ToFloat64(bits: number, words: Int32Array, at: number, quiet: boolean): void {
  if ((bits & 0x7fffffff) > 0x7f800000) {
    words[at] = bits << 29;
    words[at + 1] = (bits & 0x80000000) | (quiet ? 0x7ff80000 : 0x7ff00000) | ((bits & 0x7fffff) >>> 3);
    return;
  }
  FLOAT32_BITS[0] = bits;
  FLOAT64[0] = FLOAT32[0];
  words[at] = FLOAT64_BITS[0];
  words[at + 1] = FLOAT64_BITS[1];
}

function isFloat64NaN(low: number, high: number): boolean {
  const magnitude = high & 0x7fffffff;
  return magnitude > 0x7ff00000 || (magnitude === 0x7ff00000 && low !== 0);
}
