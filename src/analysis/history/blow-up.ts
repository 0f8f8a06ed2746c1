// The rule, and the reasons for its figures, are in docs/history.md.

const MIN_GROWTH = 10;
/** A healthy tensor can grow in proportion to the steps taken, which excuses up to this much more. */
const MAX_EXCUSED = 10;
/** Growth at this share of the pace at which it was caught is already part of it. */
const MIN_PACE = 0.25;

export interface Size {
  step: number;
  /** The root mean square of the finite values. */
  size: number;
  /** Growth from below this counts as if from here: what starts near zero grows many times over, and rightly. */
  floor: number;
}

/** `start` is the position of the first that shows it. */
export function blowUpIn(sizes: Size[]): { start: number; peak: number } | undefined {
  const bases = sizes.map(({ size, floor }) => Math.max(size, floor));
  let least = Infinity;
  for (const [at, { step, size }] of sizes.entries()) {
    const isFarAbove = (from: number): boolean =>
      size >= bases[from] * MIN_GROWTH * Math.min(MAX_EXCUSED, step / sizes[from].step);
    if (size >= least * MIN_GROWTH && size > 0 && bases.slice(0, at).some((_, from) => isFarAbove(from))) {
      const pace = (to: number): number => Math.log(bases[to] / bases[to - 1]) / (sizes[to].step - sizes[to - 1].step);
      let start = at;
      while (start > 1 && pace(start - 1) > 0 && pace(start - 1) >= MIN_PACE * pace(at)) start--;
      return {
        start,
        peak: bases.reduce((best, base, index) => (index > at && base > bases[best] ? index : best), at),
      };
    }
    least = Math.min(least, bases[at]);
  }
  return undefined;
}
