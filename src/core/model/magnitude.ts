/** Of a tensor's finite values, from its stats. Null where it has none. */
export function greatestMagnitude({ min, max }: Record<'min' | 'max', number | string | null>): number | null {
  return min === null ? null : Math.max(Math.abs(Number(min)), Math.abs(Number(max)));
}
