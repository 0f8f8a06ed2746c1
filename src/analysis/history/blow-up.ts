// The rules are in docs/history.md. They skip an optimizer's moments and running statistics, which swing widely in a healthy run.

/** A healthy tensor can grow in proportion to the steps taken, so a threshold rises with them, up to this. */
const MAX_THRESHOLD = 100;
/** Less than this from one step to the next is no part of a blow-up. */
const MIN_ONSET = 1.02;

export interface Size {
  step: number;
  size: number;
  /** Growth from below this counts as if from here: what starts near zero grows many times over, and rightly. */
  floor: number;
  /** How many times it must have grown to have blown up here: since any earlier step, and since the one before. */
  threshold: { ever: number; atOnce: number };
}

/** Positions in `sizes`. `start` is the first that shows it. */
export function blowUpIn(sizes: Size[]): { start: number; peak: number } | undefined {
  const bases = sizes.map(({ size, floor }) => Math.max(size, floor));
  const stepRatio = (from: number, to: number): number => sizes[to].step / sizes[from].step;
  const outgrowsSteps = (at: number): boolean =>
    sizes[at].size / bases[at - 1] > Math.max(MIN_ONSET, stepRatio(at - 1, at));
  let least = Infinity;
  for (const [at, { size, threshold }] of sizes.entries()) {
    const isFarAbove = (from: number): boolean => {
      const times = (from === at - 1 ? threshold.atOnce : threshold.ever) * stepRatio(from, at);
      return size >= bases[from] * Math.min(MAX_THRESHOLD, times);
    };
    const mayBe = size > 0 && size >= least * Math.min(MAX_THRESHOLD, threshold.atOnce);
    if (mayBe && bases.slice(0, at).some((_, from) => isFarAbove(from))) {
      let start = at;
      while (start > 1 && outgrowsSteps(start - 1)) start--;
      return {
        start,
        peak: bases.reduce((best, base, index) => (index > at && base > bases[best] ? index : best), at),
      };
    }
    least = Math.min(least, bases[at]);
  }
  return undefined;
}
