import { TILE_CODES, TILE_SCALES, TILE_VALUES, TILE_ZEROS } from './memory';

/** For each of `count` words: its field at `shift`, less its zero, times its scale. It may write up to three values more. */
export function scaleFields(count: usize, shift: i32, mask: i32): void {
  const masks = i32x4.splat(mask);
  for (let at: usize = 0; at < count << 2; at += 16) {
    const codes = f32x4.convert_i32x4_s(v128.and(i32x4.shr_u(v128.load(at, TILE_CODES), shift), masks));
    v128.store(at, f32x4.mul(f32x4.sub(codes, v128.load(at, TILE_ZEROS)), v128.load(at, TILE_SCALES)), TILE_VALUES);
  }
}

/** For the bytes from `start` up to `end`: each one's entry in the table at TILE_SCALES, times `scale`. */
export function scaleBytes(start: usize, end: usize, scale: f32): void {
  const scales = f32x4.splat(scale);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    let four = v128.load32_zero(usize(load<u8>(at, TILE_CODES)) << 2, TILE_SCALES);
    four = v128.load32_lane(usize(load<u8>(at, TILE_CODES + 1)) << 2, four, 1, TILE_SCALES);
    four = v128.load32_lane(usize(load<u8>(at, TILE_CODES + 2)) << 2, four, 2, TILE_SCALES);
    four = v128.load32_lane(usize(load<u8>(at, TILE_CODES + 3)) << 2, four, 3, TILE_SCALES);
    v128.store(at << 2, f32x4.mul(four, scales), TILE_VALUES);
  }
  for (; at < end; at++)
    store<f32>(at << 2, load<f32>(usize(load<u8>(at, TILE_CODES)) << 2, TILE_SCALES) * scale, TILE_VALUES);
}
