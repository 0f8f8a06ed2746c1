import { COUNTERS, INPUT, SECOND_INPUT } from './memory';

/**
 * Counts finite float32 values into the `bins` whose float64 edges are the second input, as `HistogramCounter` does.
 * Counter 0 is for the values below the first edge, and the one after the last bin's for those above the last.
 */
export function countIntoBins(bytes: usize, bins: i32): void {
  const low = load<f64>(SECOND_INPUT);
  const high = load<f64>(SECOND_INPUT + 8 * bins);
  const scale = bins / (high - low);
  for (let at: usize = 0; at < bytes; at += 4) {
    const value: f64 = load<f32>(at, INPUT);
    let bin = bins - 1;
    if (value >= low && value < high) {
      bin = min(bin, i32((value - low) * scale));
      while (value < load<f64>(bin << 3, SECOND_INPUT)) bin--;
      while (value >= load<f64>(bin << 3, SECOND_INPUT + 8)) bin++;
    } else if (!isFinite(value)) continue;
    else if (value !== high) bin = value < low ? -1 : bins;
    store<u32>((bin + 1) << 2, load<u32>((bin + 1) << 2, COUNTERS) + 1, COUNTERS);
  }
}
