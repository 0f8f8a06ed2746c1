import type { LabelCounts } from '../../core/records';

/** Above the classes of the largest face sets. More than this, and the labels are measurements. */
const MOST_LABELS = 3_000_000;
const SHOWN_LABELS = 1000;

export class LabelCounter {
  #counts: Map<number, number> | undefined = new Map();
  #summary: LabelCounts | undefined;

  add(label: number): void {
    const counts = this.#counts;
    if (counts?.set(label, (counts.get(label) ?? 0) + 1).size === MOST_LABELS) this.#counts = undefined;
    this.#summary = undefined;
  }

  summary(): LabelCounts {
    const all = this.#summary ? [] : [...(this.#counts ?? [])];
    return (this.#summary ??= {
      top: all.sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, SHOWN_LABELS),
      distinct: this.#counts?.size,
    });
  }
}
