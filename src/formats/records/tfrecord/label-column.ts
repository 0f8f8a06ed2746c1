import type { Label } from '../../../core/model/records';
import { Column } from '../column';

/** A label for each record, or NaN. All are numbers, or all are texts, of which each is kept once. */
export class LabelColumn {
  readonly #values = new Column(Float64Array);
  readonly #texts: string[] = [];
  readonly #positions = new Map<string, number>();

  push(label: Label): void {
    if (typeof label === 'number') return this.#values.push(label);
    const position = this.#positions.get(label) ?? this.#texts.push(label) - 1;
    // A `Map` stops at 16 million, and so many texts are no classes.
    if (this.#positions.size < 2 ** 20) this.#positions.set(label, position);
    this.#values.push(position);
  }

  at(record: number): Label {
    const value = this.#values.at(record);
    return this.#texts.length === 0 || Number.isNaN(value) ? value : this.#texts[value];
  }
}
