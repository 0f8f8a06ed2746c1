import { Column } from '../../column';

/** A record's head is read for no more labels than this. */
export const MAX_COMPARED_LABELS = 64;

const float32 = new Float32Array(1);
const float32Bits = new Uint32Array(float32.buffer);

/** As float32, which is how a record stores it, and alike for both zeros and for all NaNs. */
function bitsOf(label: number): number {
  float32[0] = Number.isNaN(label) ? NaN : label + 0;
  return float32Bits[0];
}

/** Rows of an id and some labels, kept in 20 bytes each: enough to tell whether two rows have the same labels. */
export class LabelTable {
  readonly ids = new Column(Float64Array);
  readonly counts = new Column(Uint32Array);
  readonly #firsts = new Column(Uint32Array);
  readonly #hashes = new Column(Uint32Array);

  push(id: number, labels: readonly number[], count = labels.length): void {
    let hash = count;
    for (let at = 0; at < Math.min(count, MAX_COMPARED_LABELS); at++) {
      hash = Math.imul(hash ^ bitsOf(labels[at]), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    this.ids.push(id);
    this.counts.push(count);
    this.#firsts.push(bitsOf(labels.at(0) ?? 0));
    this.#hashes.push(hash);
  }

  firstLabel(row: number): number {
    float32Bits[0] = this.#firsts.at(row);
    return float32[0];
  }

  sameFirst(row: number, other: LabelTable, otherRow: number): boolean {
    return this.#firsts.at(row) === other.#firsts.at(otherRow);
  }

  sameLabels(row: number, other: LabelTable, otherRow: number): boolean {
    return this.#hashes.at(row) === other.#hashes.at(otherRow);
  }
}
