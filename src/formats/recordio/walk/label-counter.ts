import type { LabelCounts } from '../../../core/model/records';

/** Above the classes of the largest face sets. More than this, and the labels are measurements. */
const MAX_LABELS = 3_000_000;
const SHOWN_LABELS = 1000;

export class LabelCounter {
  #counts: Map<number, number> | undefined = new Map();
  #summary: LabelCounts | undefined;

  add(label: number): void {
    const counts = this.#counts;
    if (counts?.set(label, (counts.get(label) ?? 0) + 1).size === MAX_LABELS) this.#counts = undefined;
    this.#summary = undefined;
  }

  summary(): LabelCounts {
    return (this.#summary ??= { top: mostFrequent(this.#counts), distinct: this.#counts?.size });
  }
}

/** It is asked for all through a scan, so it does not sort millions of labels to show a thousand. */
function mostFrequent(counts: Map<number, number> | undefined): LabelCounts['top'] {
  const order = (a: [number, number], b: [number, number]): number => b[1] - a[1] || a[0] - b[0];
  let top: LabelCounts['top'] = [];
  let cutoff: [number, number] | undefined;
  for (const entry of counts ?? []) {
    if (cutoff && order(entry, cutoff) > 0) continue;
    if (top.push(entry) === 2 * SHOWN_LABELS) {
      top = top.sort(order).slice(0, SHOWN_LABELS);
      cutoff = top.at(-1);
    }
  }
  return top.sort(order).slice(0, SHOWN_LABELS);
}
