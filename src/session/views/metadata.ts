import type { MetadataValue } from '../../core/model/metadata';
import { floatText } from '../../core/text/element-text';
import { counted } from '../../core/text/humanize';
import { spacesShown } from '../../core/text/visible';

const INLINE_ITEMS = 12;
const INLINE_CHARACTERS = 120;
const MAX_CHARACTERS = 100_000;

export interface MetadataRow {
  key: string;
  text: string;
  /** It has children that the text does not show. */
  expandable: boolean;
  /** How many children it has. */
  size: number;
}

export function isBranch(value: MetadataValue): value is Exclude<MetadataValue, null | boolean | number | string> {
  return typeof value === 'object' && value !== null;
}

/** A float32 that was widened has some 17 digits, of which at most 9 mean anything. */
function numberText(value: number): string {
  const isWidened = !Number.isInteger(value) && Math.fround(value) === value && value.toExponential().indexOf('e') > 15;
  return isWidened ? floatText(value, 'float32') : String(value);
}

function leafText(value: MetadataValue): string {
  if (typeof value === 'number') return numberText(value);
  if (typeof value !== 'string') return isBranch(value) ? '' : String(value);
  return value.length > MAX_CHARACTERS
    ? `${value.slice(0, MAX_CHARACTERS)}… (${counted(value.length, 'character')})`
    : spacesShown(value);
}

export function toRow(key: string, value: MetadataValue): MetadataRow {
  if (!isBranch(value)) return { key, text: leafText(value), expandable: false, size: 0 };
  if (!Array.isArray(value)) {
    const size = Object.keys(value).length;
    return { key, text: counted(size, 'field'), expandable: size > 0, size };
  }
  const short = value.length <= INLINE_ITEMS && !value.some(isBranch);
  const inline = short
    ? `[${value.map((item) => (typeof item === 'string' ? JSON.stringify(item) : leafText(item))).join(', ')}]`
    : '';
  const expandable = !short || inline.length > INLINE_CHARACTERS;
  return { key, text: expandable ? counted(value.length, 'item') : inline, expandable, size: value.length };
}

/** Some children of the value at a path. A tokenizer's vocabulary is far too long to send whole. */
export function metadataRows(
  root: MetadataValue,
  path: string[],
  start: number,
  end: number,
): { rows: MetadataRow[]; total: number } {
  const value = path.reduce<MetadataValue>((parent, key) => {
    if (Array.isArray(parent)) return parent[Number(key)] ?? null;
    return isBranch(parent) && Object.hasOwn(parent, key) ? parent[key] : null;
  }, root);
  if (Array.isArray(value)) {
    return {
      rows: value.slice(start, end).map((item, index) => toRow(String(start + index), item)),
      total: value.length,
    };
  }
  if (!isBranch(value)) return { rows: path.length === 0 ? [toRow('contents', value)] : [], total: 0 };
  const fields = Object.entries(value);
  // Plain values come first, or an open branch would push them out of sight.
  fields.sort(([, a], [, b]) => Number(isBranch(a)) - Number(isBranch(b)));
  return { rows: fields.slice(start, end).map(([key, child]) => toRow(key, child)), total: fields.length };
}
