import { firstIndex } from '../core/search';

export type Interval = [low: number, high: number];

/**
 * Where a tensor's finite values lie, as ascending groups: `counts[i]` of them are between `lows[i]` and `highs[i]`.
 * Where the two are equal in every group, it is exact.
 */
export class Distribution {
  readonly lows: number[] = [];
  readonly highs: number[] = [];
  readonly counts: number[] = [];
  /** Values in groups up to and including each. */
  readonly #through: number[] = [];
  exact = true;

  static ofSorted(values: Iterable<number>): Distribution {
    const distribution = new Distribution();
    for (const value of values) if (Number.isFinite(value)) distribution.add(value, value, 1);
    return distribution;
  }

  get total(): number {
    return this.#through.at(-1) ?? 0;
  }

  add(low: number, high: number, count: number): void {
    const last = this.counts.length - 1;
    if (last >= 0 && this.lows[last] === low && this.highs[last] === high) {
      this.counts[last] += count;
      this.#through[last] += count;
      return;
    }
    this.#through.push(this.total + count);
    this.lows.push(low);
    this.highs.push(high);
    this.counts.push(count);
    this.exact &&= low === high;
  }

  /** The group that holds the value of this rank, counting from 0. */
  groupAt(rank: number): number {
    return firstIndex(this.counts.length - 1, (group) => this.#through[group] > rank);
  }

  /** As `numpy.quantile`. Values are taken to be spread evenly within a group. */
  quantile(fraction: number): number {
    const rank = fraction * (this.total - 1);
    const below = Math.floor(rank);
    return between(this.#valueAt(below), this.#valueAt(Math.ceil(rank)), rank - below);
  }

  #valueAt(rank: number): number {
    const group = this.groupAt(rank);
    const within = rank - (this.#through[group] - this.counts[group]);
    return between(this.lows[group], this.highs[group], (within + 0.5) / this.counts[group]);
  }
}

/** The point a `fraction` of the way along, safe from overflow. */
export function between(low: number, high: number, fraction: number): number {
  const half = (high / 2 - low / 2) * fraction;
  return low + half + half;
}

/** The inverse of `between`. */
export function fractionOf(value: number, [low, high]: Interval): number {
  return Number.isFinite(high - low) ? (value - low) / (high - low) : (value / 2 - low / 2) / (high / 2 - low / 2);
}
