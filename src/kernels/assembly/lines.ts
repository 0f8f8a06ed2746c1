import { COLUMN_SUMS, INPUT, ROW_SUMS } from './memory';

/**
 * The magnitudes of the first or the second four values from `index` on. `type` is 0 for float32, 1 for bfloat16 and 2 for
 * float16, whose magnitudes come out 2^112 times too small.
 */
function magnitudes(index: usize, type: i32, second: bool): v128 {
  if (type === 0) return v128.and(v128.load((index << 2) + (second ? 16 : 0), INPUT), i32x4.splat(0x7fffffff));
  const bits = v128.and(v128.load(index << 1, INPUT), i16x8.splat(0x7fff));
  const none = i32x4.splat(0);
  const tops = second
    ? i16x8.shuffle(none, bits, 4, 12, 5, 13, 6, 14, 7, 15)
    : i16x8.shuffle(none, bits, 0, 8, 1, 9, 2, 10, 3, 11);
  return type === 1 ? tops : i32x4.shr_u(tops, 3);
}

function sumAs(type: i32, at: usize, last: usize, row: usize, rows: usize, column: f64, width: f64, mask: usize): void {
  while (at < last) {
    const end = at + usize(Math.min(f64(last - at), width - column));
    let place = usize(u64(column)) << 2;
    let even = f32x4.splat(0);
    let odd = even;
    for (; at + 8 <= end; at += 8, place += 32) {
      const first = inline.always(magnitudes(at, type, false));
      const second = inline.always(magnitudes(at, type, true));
      const to = place & mask;
      even = f32x4.add(even, first);
      odd = f32x4.add(odd, second);
      const later = f32x4.add(v128.load(to, COLUMN_SUMS + 16), second);
      v128.store(to, f32x4.add(v128.load(to, COLUMN_SUMS), first), COLUMN_SUMS);
      v128.store(to, later, COLUMN_SUMS + 16);
    }
    even = f32x4.add(even, odd);
    let sum =
      f32x4.extract_lane(even, 0) +
      f32x4.extract_lane(even, 1) +
      f32x4.extract_lane(even, 2) +
      f32x4.extract_lane(even, 3);
    for (; at < end; at++, place += 4) {
      const value = f32x4.extract_lane(inline.always(magnitudes(at, type, false)), 0);
      sum += value;
      store<f32>(place & mask, load<f32>(place & mask, COLUMN_SUMS) + value, COLUMN_SUMS);
    }
    store<f32>(row << 2, load<f32>(row << 2, ROW_SUMS) + sum, ROW_SUMS);
    row = row + 1 === rows ? 0 : row + 1;
    column = 0;
  }
}

/**
 * Adds the magnitudes of the input's values from `start` up to `end` to the sums of their rows and columns. The first is at `row` and `column`, and row
 * numbers start again after `rows`. Without `keepColumns` the columns' sums are scrap, and `width` can be any.
 */
export function sumRowsAndColumns(
  type: i32,
  start: usize,
  end: usize,
  row: usize,
  rows: usize,
  column: f64,
  width: f64,
  keepColumns: bool,
): void {
  const mask: usize = keepColumns ? 0x7fffffff : 0x3fff;
  if (type === 0) inline.always(sumAs(0, start, end, row, rows, column, width, mask));
  else if (type === 1) inline.always(sumAs(1, start, end, row, rows, column, width, mask));
  else inline.always(sumAs(2, start, end, row, rows, column, width, mask));
}
