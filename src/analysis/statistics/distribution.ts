import type { Numbers } from '../../core/tensor/elements';
import { firstIndex } from '../../core/search';

export type Interval = [low: number, high: number];

/**
 * Where a tensor's finite values lie, as ascending groups: `countOf(i)` of them are between `lows[i]` and `highs[i]`.
 * Where the two are equal in every group, it is exact.
 */
export class Distribution {
  readonly lows: Numbers;
  readonly highs: Numbers;
  readonly total: number;
  readonly exact: boolean;
  /** Values in groups up to and including each. Absent where each value is a group. */
  readonly through: Float64Array | undefined;

  constructor(lows: Numbers, highs: Numbers, through?: Float64Array) {
    this.lows = lows;
    this.highs = highs;
    this.through = through;
    this.total = through?.at(-1) ?? lows.length;
    this.exact = lows === highs || areEqual(lows, highs);
  }

  /** A view of the values, and no copy. NaNs may be at either end. */
  static ofSorted(values: Numbers): Distribution {
    let [first, end] = [0, values.length];
    while (first < end && !Number.isFinite(values[first])) first++;
    while (first < end && !Number.isFinite(values[end - 1])) end--;
    const finite = end - first === values.length ? values : values.subarray(first, end);
    return new Distribution(finite, finite);
  }

  countOf(group: number): number {
    return this.#before(group + 1) - this.#before(group);
  }

  /** The group that holds the value of this rank, counting from 0. */
  groupAt(rank: number): number {
    const through = this.through;
    return through ? firstIndex(through.length - 1, (group) => through[group] > rank) : rank;
  }

  /** How many values are below each of the ascending edges. `closed` counts those that equal the last one too. */
  countsBelow(edges: readonly number[], closed: boolean): number[] {
    const { lows, highs } = this;
    let group = 0;
    const below = new Array<number>(edges.length);
    for (let index = 0; index < edges.length; index++) {
      const edge = edges[index];
      while (group < highs.length && highs[group] < edge) group++;
      if (closed && index === edges.length - 1) while (group < highs.length && highs[group] === edge) group++;
      const straddles = group < lows.length && lows[group] < edge;
      const share = straddles ? this.countOf(group) * fractionOf(edge, [lows[group], highs[group]]) : 0;
      below[index] = this.#before(group) + share;
    }
    return below;
  }

  /** The far edge of the group that is nearest to zero without holding it. */
  smallestMagnitude(): number | undefined {
    const { lows, highs } = this;
    const above = firstIndex(lows.length, (group) => lows[group] > 0);
    const below = firstIndex(highs.length, (group) => highs[group] >= 0) - 1;
    const smallest = Math.min(above < lows.length ? highs[above] : Infinity, below >= 0 ? -lows[below] : Infinity);
    return smallest < Infinity ? smallest : undefined;
  }

  /** As `numpy.quantile`. Values are taken to be spread evenly within a group. */
  quantile(fraction: number): number {
    const rank = fraction * (this.total - 1);
    const below = Math.floor(rank);
    return between(this.#valueAt(below), this.#valueAt(Math.ceil(rank)), rank - below);
  }

  #valueAt(rank: number): number {
    const group = this.groupAt(rank);
    return between(this.lows[group], this.highs[group], (rank - this.#before(group) + 0.5) / this.countOf(group));
  }

  #before(group: number): number {
    return this.through && group > 0 ? this.through[group - 1] : group;
  }
}

/** Takes up to `capacity` groups, in ascending order. */
export class DistributionBuilder {
  readonly #lows: Float64Array;
  readonly #highs: Float64Array;
  readonly #through: Float64Array;
  #length = 0;

  constructor(capacity: number) {
    const all = new Float64Array(3 * capacity);
    this.#lows = all.subarray(0, capacity);
    this.#highs = all.subarray(capacity, 2 * capacity);
    this.#through = all.subarray(2 * capacity);
  }

  add(low: number, high: number, count: number): void {
    const last = this.#length - 1;
    if (last >= 0 && this.#lows[last] === low && this.#highs[last] === high) {
      this.#through[last] += count;
      return;
    }
    this.#lows[last + 1] = low;
    this.#highs[last + 1] = high;
    this.#through[last + 1] = last >= 0 ? this.#through[last] + count : count;
    this.#length++;
  }

  build(): Distribution {
    const length = this.#length;
    return new Distribution(
      this.#lows.subarray(0, length),
      this.#highs.subarray(0, length),
      this.#through.subarray(0, length),
    );
  }
}

/** Of the values of both. Groups that overlap become one. */
export function joinDistributions(a: Distribution, b: Distribution): Distribution {
  const joined = new DistributionBuilder(a.lows.length + b.lows.length);
  const open = { low: -Infinity, high: -Infinity, count: 0 };
  for (let i = 0, j = 0; i < a.lows.length || j < b.lows.length;) {
    const isA = j === b.lows.length || (i < a.lows.length && (a.lows[i] - b.lows[j] || a.highs[i] - b.highs[j]) < 0);
    const [from, group] = isA ? [a, i++] : [b, j++];
    if (from.lows[group] >= open.high) {
      if (open.count > 0) joined.add(open.low, open.high, open.count);
      open.low = from.lows[group];
      open.count = 0;
    }
    open.high = Math.max(open.high, from.highs[group]);
    open.count += from.countOf(group);
  }
  if (open.count > 0) joined.add(open.low, open.high, open.count);
  return joined.build();
}

function areEqual(a: Numbers, b: Numbers): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** The point a `fraction` of the way along, safe from overflow. */
export function between(low: number, high: number, fraction: number): number {
  const half = (high / 2 - low / 2) * fraction;
  return low + half + half;
}

/** The inverse of `between`. */
function fractionOf(value: number, [low, high]: Interval): number {
  return Number.isFinite(high - low) ? (value - low) / (high - low) : (value / 2 - low / 2) / (high / 2 - low / 2);
}
