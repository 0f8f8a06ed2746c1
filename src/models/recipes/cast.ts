import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import type { Slice, Tensor } from '../../core/model/tensor';
import { bytesOfView, codesOf, numericBytes, toNumbers, viewAs } from '../../core/tensor/elements';
import { isKernelFloat, sharedKernels, type KernelFloat, type Kernels } from '../../kernels/kernels';
import {
  float64ToFloat16,
  float64ToFloat32,
  float16ToFloat32,
  float32ToBfloat16,
  float32ToFloat64,
  float32ToFloat16,
} from './float-bits';

export const FLOAT_TYPES = ['float64', 'float32', 'float16', 'bfloat16'] as const;

export type FloatType = (typeof FLOAT_TYPES)[number];

/** A result of this size stays in the processor's cache, and its buffer is cheap to make. */
const PIECE_BYTES = 2 ** 17;

/** The type that holds every value of one that a target lacks. All the small floats fit in float32. */
const WIDER: Partial<Record<DType, DType>> = {
  int4: 'int8',
  uint4: 'uint8',
  qint8: 'int8',
  quint8: 'uint8',
  qint16: 'int16',
  quint16: 'uint16',
  qint32: 'int32',
  uint16: 'int32',
  uint32: 'int64',
};

function isFloatType(dtype: DType): dtype is FloatType {
  return FLOAT_TYPES.some((type) => type === dtype);
}

export function widerType(dtype: DType): DType | undefined {
  return kindOf(dtype) === 'float' && bytesOf(dtype) < 4 ? 'float32' : WIDER[dtype];
}

/** Casts runs of elements: floats to a `FloatType`, or any type to its wider one. Each result overwrites the last. */
export function caster(from: DType, to: DType): (elements: Uint8Array) => Uint8Array {
  let buffer = new Uint8Array(0);
  return (elements) => {
    const length = (elements.length / bytesOf(from)) * bytesOf(to);
    if (buffer.length < length) buffer = new Uint8Array(length);
    const out = buffer.subarray(0, length);
    if (sharedKernels && isKernelFloat(from) && isKernelFloat(to))
      castInKernels(sharedKernels, from, to, elements, out);
    else if (isFloatType(to)) castFloats(from, to, elements, out);
    else widenIntegers(toNumbers(from, elements), out, bytesOf(to));
    return out;
  };
}

/** The tensor as `caster` converts it, a run at a time while it is read. */
export function withType({ name, role, dtype: from, shape, slices }: Tensor, to: DType): Tensor {
  const castSlice = (slice: Slice): Slice => ({
    ...slice,
    async open() {
      const data = await slice.open();
      const cast = caster(from, to);
      return {
        ...data,
        async *read(start, end) {
          for await (const run of data.read(start, end)) {
            const bytes = numericBytes(run);
            for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield cast(bytes.subarray(at, at + PIECE_BYTES));
          }
        },
        readPart:
          data.readPart &&
          async function* (part) {
            for await (const piece of data.readPart?.(part) ?? [])
              yield { ...piece, elements: cast(numericBytes(piece.elements)) };
          },
      };
    },
  });
  return { name, role, dtype: to, shape, slices: from === to ? slices : slices.map(castSlice) };
}

/** What a finite number becomes as `to`. */
export function castValue(value: number, to: FloatType): number {
  return toNumbers(
    to,
    to === 'float64' ? bytesOfView(Float64Array.of(value)) : caster('float64', to)(bytesOfView(Float64Array.of(value))),
  )[0];
}

function widenIntegers(values: ArrayLike<number>, out: Uint8Array, unit: number): void {
  if (unit < 8) return (unit === 1 ? out : unit === 2 ? viewAs(Uint16Array, out) : viewAs(Int32Array, out)).set(values);
  // Only uint32 comes here, so the upper words are zero.
  const words = viewAs(Uint32Array, out.fill(0));
  for (let i = 0; i < values.length; i++) words[2 * i] = values[i];
}

function castInKernels(
  kernels: Kernels,
  from: KernelFloat,
  to: KernelFloat,
  elements: Uint8Array,
  out: Uint8Array,
): void {
  const [unit, outUnit, step] = [bytesOf(from), bytesOf(to), kernels.input.length / 4];
  for (let at = 0; at * unit < elements.length; at += step) {
    const piece = elements.subarray(at * unit, (at + step) * unit);
    const count = piece.length / unit;
    if (from === 'bfloat16' && to === 'float16') {
      kernels.input.set(piece);
      kernels.run.bfloat16ToHalf(count);
    } else {
      kernels.loadFloat32(from, piece);
      if (to !== 'float32') kernels.run.narrow(count, to === 'float16');
    }
    out.set(kernels.input.subarray(0, count * outUnit), at * outUnit);
  }
}

function castFloats(from: DType, to: FloatType, elements: Uint8Array, out: Uint8Array): void {
  if (from === 'float64' && to === 'float16') {
    const words = viewAs(Int32Array, elements);
    const halves = viewAs(Uint16Array, out);
    for (let i = 0; i < halves.length; i++) halves[i] = float64ToFloat16(words[2 * i], words[2 * i + 1]);
    return;
  }
  // Every other pair goes by way of float32, as it does in ml_dtypes.
  const float32s = float32Bits(from, elements, to === 'float32' ? viewAs(Int32Array, out) : undefined);
  if (to === 'float64') {
    const words = viewAs(Int32Array, out);
    for (let i = 0; i < float32s.length; i++) float32ToFloat64(float32s[i], words, 2 * i, from !== 'float16');
  } else if (to === 'bfloat16') {
    const codes = viewAs(Uint16Array, out);
    for (let i = 0; i < float32s.length; i++) codes[i] = float32ToBfloat16(float32s[i]);
  } else if (to === 'float16') {
    const codes = viewAs(Uint16Array, out);
    for (let i = 0; i < float32s.length; i++) codes[i] = float32ToFloat16(float32s[i]);
    // ml_dtypes, unlike NumPy, drops a NaN's payload.
    if (from === 'bfloat16')
      for (let i = 0; i < codes.length; i++) if ((codes[i] & 0x7fff) > 0x7c00) codes[i] = (codes[i] & 0x8000) | 0x7e00;
  }
}

function float32Bits(from: DType, elements: Uint8Array, into?: Int32Array): Int32Array {
  if (from === 'float32') return viewAs(Int32Array, elements);
  const bits = into ?? new Int32Array(elements.length / bytesOf(from));
  if (from === 'float64') {
    const words = viewAs(Int32Array, elements);
    for (let i = 0; i < bits.length; i++) bits[i] = float64ToFloat32(words[2 * i], words[2 * i + 1]);
    return bits;
  }
  const codes = codesOf(from, elements);
  if (from === 'bfloat16') for (let i = 0; i < bits.length; i++) bits[i] = codes[i] << 16;
  else if (from === 'float16') for (let i = 0; i < bits.length; i++) bits[i] = float16ToFloat32(codes[i]);
  else {
    const values = viewAs(Int32Array, bytesOfView(toNumbers(from, elements)));
    // A float8 NaN becomes the plain quiet one, with the sign bit of its code.
    const sign = from === 'float8_e8m0fnu' ? 0 : 0x80;
    for (let i = 0; i < bits.length; i++)
      bits[i] = (values[i] & 0x7fffffff) > 0x7f800000 ? ((codes[i] & sign) << 24) | 0x7fc00000 : values[i];
  }
  return bits;
}
