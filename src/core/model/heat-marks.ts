/** Bits that say what a heat map's pixel has besides finite values. */
export const HEAT_MARKS = { nan: 1, inf: 2, missing: 4 };
