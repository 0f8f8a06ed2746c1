import type { Shape } from '../../core/model/box';

/** Spells out control and invisible characters, so that text from a file cannot hide or reorder what is around it. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** Like `visible`, but keeps line breaks and tabs. */
export function visibleLines(text: string): string {
  return text.replace(/[^\r\n\t]+/g, visible);
}

/** A number rounded to `digits` significant digits. Integers that are about as short stay exact. */
export function figure(value: number | string, digits: number): string {
  if (typeof value === 'string') return value.length <= digits + 3 ? value : figure(Number(value), digits);
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 10 ** (digits + 3)) return String(value);
  if (size < 1e-3 || size >= 10 ** (digits + 3)) return value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');
  return size >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}

/** Significant digits that tell apart numbers of this size which lie `step` apart. */
export function digitsFor(size: number, step: number): number {
  const digits = Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 1;
  return Number.isFinite(digits) ? Math.min(17, Math.max(1, digits)) : 7;
}

/** Never rounds to none or to all unless that is so. */
export function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  if (part === 0 || part >= whole) return part === 0 ? '0%' : '100%';
  if (share < 0.1 || share > 99.9) return share < 0.1 ? '<0.1%' : '>99.9%';
  return `${share.toFixed(share < 10 || share > 99 ? 1 : 0)}%`;
}

export function dimensions(shape: Shape): string {
  return shape.length === 0 ? 'scalar' : shape.join('×');
}

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });

/** A count in at most four characters or so: 12K. */
export function compact(count: number): string {
  return COMPACT.format(count);
}
