import { clamp } from '../../core/clamp';

/** Significant digits that tell apart numbers of this size which lie `step` apart. */
export function digitsFor(size: number, step: number): number {
  const digits = Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 1;
  return Number.isFinite(digits) ? clamp(digits, 1, 17) : 7;
}

/** Never rounds to none or to all unless that is so. */
export function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  if (part === 0 || part >= whole) return part === 0 ? '0%' : '100%';
  if (share < 0.1 || share > 99.9) return share < 0.1 ? '<0.1%' : '>99.9%';
  return `${share.toFixed(share < 10 || share > 99 ? 1 : 0)}%`;
}

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });

/** A count in at most four characters or so: 12K. */
export function compact(count: number): string {
  return COMPACT.format(count);
}
