// Casts between float32 and the 16-bit floats, bit for bit as src/models/recipes/float-bits.ts does. They go 8 values at a time,
// and so past the end of any others. `half` is true for float16, and false for bfloat16.
import { INPUT, SECOND_INPUT } from './memory';

function toBfloat16(bits: v128): v128 {
  const top = i32x4.shr_u(bits, 16);
  const rounded = i32x4.add(i32x4.add(bits, i32x4.splat(0x7fff)), v128.and(top, i32x4.splat(1)));
  const nan = v128.or(v128.and(top, i32x4.splat(0x8000)), i32x4.splat(0x7fc0));
  return v128.bitselect(nan, i32x4.shr_u(rounded, 16), f32x4.ne(bits, bits));
}

export function toHalf(bits: v128): v128 {
  const magnitude = v128.and(bits, i32x4.splat(0x7fffffff));
  const high = i32x4.shr_u(magnitude, 13);
  const rebiased = i32x4.add(magnitude, i32x4.splat(0xfff - (112 << 23)));
  const normal = i32x4.min_u(i32x4.shr_u(i32x4.add(rebiased, v128.and(high, i32x4.splat(1))), 13), i32x4.splat(0x7c00));
  // The last place of 0.5 is float16's least step, so the processor does the rounding.
  const subnormal = i32x4.sub(f32x4.add(magnitude, f32x4.splat(0.5)), f32x4.splat(0.5));
  const nan = v128.or(i32x4.splat(0x7c00), i32x4.max_u(v128.and(high, i32x4.splat(0x3ff)), i32x4.splat(1)));
  const number = v128.bitselect(subnormal, normal, i32x4.lt_s(magnitude, i32x4.splat(113 << 23)));
  const sign = v128.and(i32x4.shr_u(bits, 16), i32x4.splat(0x8000));
  return v128.or(sign, v128.bitselect(nan, number, f32x4.ne(bits, bits)));
}

export function fromHalf(codes: v128): v128 {
  const shifted = i32x4.shl(v128.and(codes, i32x4.splat(0x7fff)), 13);
  const exponent = v128.and(shifted, i32x4.splat(0x1f << 23));
  const bias = i32x4.splat(112 << 23);
  const normal = i32x4.add(i32x4.add(shifted, bias), v128.and(bias, i32x4.eq(exponent, i32x4.splat(0x1f << 23))));
  const least = i32x4.splat(113 << 23);
  const subnormal = f32x4.sub(i32x4.add(shifted, least), least);
  const sign = i32x4.shl(v128.and(codes, i32x4.splat(0x8000)), 16);
  return v128.or(sign, v128.bitselect(subnormal, normal, i32x4.eq(exponent, i32x4.splat(0))));
}

function narrowAs(count: usize, half: bool): void {
  for (let at: usize = 0; at < count; at += 8) {
    const first = v128.load(at << 2, INPUT);
    const second = v128.load(at << 2, INPUT + 16);
    const codes = half
      ? i16x8.narrow_i32x4_u(inline.always(toHalf(first)), inline.always(toHalf(second)))
      : i16x8.narrow_i32x4_u(inline.always(toBfloat16(first)), inline.always(toBfloat16(second)));
    v128.store(at << 1, codes, INPUT);
  }
}

/** The codes take the place of the float32 values at the start of the input. */
export function narrow(count: usize, half: bool): void {
  if (half) inline.always(narrowAs(count, true));
  else inline.always(narrowAs(count, false));
}

/** The float32 values take the place of the codes at the start of the input, or of the second input. */
export function widen(count: usize, half: bool, second: bool): void {
  const input = second ? SECOND_INPUT : INPUT;
  for (let at = (count + 7) & ~7; at > 0;) {
    at -= 8;
    const codes = v128.load(input + (at << 1));
    const low = i32x4.extend_low_i16x8_u(codes);
    const high = i32x4.extend_high_i16x8_u(codes);
    v128.store(input + (at << 2), half ? inline.always(fromHalf(low)) : i32x4.shl(low, 16));
    v128.store(input + (at << 2), half ? inline.always(fromHalf(high)) : i32x4.shl(high, 16), 16);
  }
}

/** In place. Like ml_dtypes, it makes each NaN the plain quiet one, with its sign. */
export function bfloat16ToHalf(count: usize): void {
  for (let at: usize = 0; at < count << 1; at += 16) {
    const codes = v128.load(at, INPUT);
    const sign = v128.and(codes, i16x8.splat(-0x8000));
    const rebiased = i16x8.sub(v128.xor(codes, sign), i16x8.splat(112 << 7));
    // Nearly all weights are normal in both types, and need only another exponent.
    if (i16x8.all_true(i16x8.lt_u(i16x8.sub(rebiased, i16x8.splat(1 << 7)), i16x8.splat(30 << 7)))) {
      v128.store(at, v128.or(sign, i16x8.shl(rebiased, 3)), INPUT);
      continue;
    }
    const low = inline.always(toHalf(i32x4.shl(i32x4.extend_low_i16x8_u(codes), 16)));
    const high = inline.always(toHalf(i32x4.shl(i32x4.extend_high_i16x8_u(codes), 16)));
    const isNan = i16x8.gt_s(v128.xor(codes, sign), i16x8.splat(0x7f80));
    v128.store(at, v128.bitselect(v128.or(sign, i16x8.splat(0x7e00)), i16x8.narrow_i32x4_u(low, high), isNan), INPUT);
  }
}
