/** The count, mean and population standard deviation of finite values. */
export interface Moments {
  count: number;
  mean: number;
  std: number;
}

export const NO_MOMENTS: Moments = { count: 0, mean: 0, std: 0 };

/** From sums taken after subtracting `shift`, one of the values. Plain sums would lose the spread of 1e6±1. */
export function momentsOfSums(count: number, shift: number, sum: number, squares: number): Moments {
  if (count === 0) return NO_MOMENTS;
  const offset = sum / count;
  return { count, mean: shift + offset, std: Math.sqrt(Math.max(0, squares / count - offset * offset)) };
}

/** Chan's formula, arranged so that nothing is squared: values near the ends of float64's range stay in it. */
export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const [shareA, shareB] = [a.count / count, b.count / count];
  const halfStep = b.mean / 2 - a.mean / 2;
  return {
    count,
    mean: a.mean + halfStep * shareB + halfStep * shareB,
    std: Math.hypot(a.std * Math.sqrt(shareA), b.std * Math.sqrt(shareB), halfStep * (2 * Math.sqrt(shareA * shareB))),
  };
}
