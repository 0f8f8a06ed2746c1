import type { Label, LabelCounts } from '../../core/model/records';

/** Above the classes of the largest face sets. More than this, and the labels are measurements. */
const MAX_LABELS = 3_000_000;
const SHOWN_LABELS = 1000;

export interface LabelCounter {
  /** Absent once there are too many to count. */
  counts?: Map<Label, number>;
  summary?: LabelCounts;
}

export function labelCounter(): LabelCounter {
  return { counts: new Map(), summary: undefined };
}

export function countLabel(counter: LabelCounter, label: Label, records = 1): void {
  const { counts } = counter;
  if (counts?.set(label, (counts.get(label) ?? 0) + records).size === MAX_LABELS) counter.counts = undefined;
  counter.summary = undefined;
}

export function addCounts(total: LabelCounter, { counts }: LabelCounter): void {
  if (!counts) total.counts = total.summary = undefined;
  for (const [label, records] of counts ?? []) countLabel(total, label, records);
}

export function labelCounts(counter: LabelCounter): LabelCounts {
  return (counter.summary ??= { top: mostFrequent(counter.counts), distinct: counter.counts?.size });
}

/** It is asked for all through a scan, so it does not sort millions of labels to show a thousand. */
function mostFrequent(counts: Map<Label, number> | undefined): LabelCounts['top'] {
  const order = (a: [Label, number], b: [Label, number]): number =>
    b[1] - a[1] || Number(a[0] > b[0]) - Number(a[0] < b[0]);
  let top: LabelCounts['top'] = [];
  let cutoff: [Label, number] | undefined;
  for (const entry of counts ?? []) {
    if (cutoff && order(entry, cutoff) > 0) continue;
    if (top.push(entry) === 2 * SHOWN_LABELS) {
      top = top.sort(order).slice(0, SHOWN_LABELS);
      cutoff = top.at(-1);
    }
  }
  return top.sort(order).slice(0, SHOWN_LABELS);
}
