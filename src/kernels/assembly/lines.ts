import { COLUMN_SUMS, INPUT, ROW_SUMS } from './memory';

/** `type` is 0 for float32, 1 for bfloat16 and 2 for float16, whose magnitudes come out 2^112 times too small. */
function magnitudes(index: usize, type: i32): v128 {
  if (type === 0) return f32x4.abs(v128.load(index << 2, INPUT));
  const bits = v128.and(v128.load16x4_u(index << 1, INPUT), i32x4.splat(0x7fff));
  return type === 1 ? i32x4.shl(bits, 16) : i32x4.shl(bits, 13);
}

function sumAs(type: i32, count: usize, row: usize, rows: usize, column: f64, width: f64, mask: usize): void {
  for (let at: usize = 0; at < count;) {
    const end = at + usize(Math.min(f64(count - at), width - column));
    let place = usize(u64(column)) << 2;
    let even = f32x4.splat(0);
    let odd = even;
    for (; at + 8 <= end; at += 8, place += 32) {
      const first = inline.always(magnitudes(at, type));
      const second = inline.always(magnitudes(at + 4, type));
      const to = place & mask;
      even = f32x4.add(even, first);
      odd = f32x4.add(odd, second);
      v128.store(to, f32x4.add(v128.load(to, COLUMN_SUMS), first), COLUMN_SUMS);
      v128.store(to, f32x4.add(v128.load(to, COLUMN_SUMS + 16), second), COLUMN_SUMS + 16);
    }
    even = f32x4.add(even, odd);
    let sum =
      f32x4.extract_lane(even, 0) +
      f32x4.extract_lane(even, 1) +
      f32x4.extract_lane(even, 2) +
      f32x4.extract_lane(even, 3);
    for (; at < end; at++, place += 4) {
      const value = f32x4.extract_lane(inline.always(magnitudes(at, type)), 0);
      sum += value;
      store<f32>(place & mask, load<f32>(place & mask, COLUMN_SUMS) + value, COLUMN_SUMS);
    }
    store<f32>(row << 2, load<f32>(row << 2, ROW_SUMS) + sum, ROW_SUMS);
    row = row + 1 === rows ? 0 : row + 1;
    column = 0;
  }
}

/**
 * Adds the magnitudes of `count` values to the sums of their rows and columns. The first is at `row` and `column`, and row
 * numbers start again after `rows`. Without `keepColumns` the columns' sums are scrap, and `width` can be any.
 */
export function sumLines(
  type: i32,
  count: usize,
  row: usize,
  rows: usize,
  column: f64,
  width: f64,
  keepColumns: bool,
): void {
  const mask: usize = keepColumns ? 0x7fffffff : 0x3fff;
  if (type === 0) inline.always(sumAs(0, count, row, rows, column, width, mask));
  else if (type === 1) inline.always(sumAs(1, count, row, rows, column, width, mask));
  else inline.always(sumAs(2, count, row, rows, column, width, mask));
}
