/** The nearest number in a range. If the range is empty, as that of no rows is, it gives `low`. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
