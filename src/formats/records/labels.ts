import type { Labels, RecordRow } from '../../core/model/records';
import { labelText, stringText, utf8Text } from '../../core/text/element-text';

export function stringLabel(bytes: Uint8Array): string {
  return utf8Text(bytes) ?? stringText(bytes);
}

export function labelTexts(labels: Labels | undefined, max = Infinity): string[] {
  if (!labels) return [];
  if (labels.type === 'string') return labels.values.slice(0, max).map(stringLabel);
  const precision = labels.type === 'int64' ? undefined : labels.type;
  return labels.values.slice(0, max).map((label) => labelText(label, precision));
}

/** Each can be written as an int64. */
export function areWhole(labels: Labels | undefined): boolean {
  if (!labels || labels.type === 'int64') return true;
  return labels.type !== 'string' && labels.values.every(Number.isSafeInteger);
}

export function rowLabels(labels: Labels | undefined, max: number, count = labels?.values.length): RecordRow['labels'] {
  return count ? { first: labelTexts(labels, max), count } : undefined;
}
