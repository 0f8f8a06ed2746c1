import { viewAs, type Numbers } from '../../core/tensor/elements';
import { sharedKernels, type Kernels } from '../../kernels/kernels';
import { between, type Distribution, type Interval } from './distribution';

/** Bin `i` holds the values from `edges[i]` up to `edges[i + 1]`. The last bin includes its upper edge. */
export interface Histogram {
  edges: number[];
  counts: number[];
  /** Finite values outside the edges. */
  below: number;
  above: number;
  /** The values are integers, and each bin holds the same number of consecutive ones. */
  integral: boolean;
}

/** Counts values into equal bins. */
export class HistogramCounter {
  readonly histogram: Histogram;
  /** A half where the width of the range would overflow, and otherwise 1. */
  readonly #scale: number;

  constructor(range: Interval, max: number, integral: boolean) {
    const exactIntegers = integral && range.every((end) => Math.abs(end) < 2 ** 52);
    const edges = exactIntegers ? integerEdges(range, max) : evenEdges(range, max);
    this.histogram = {
      edges,
      counts: new Array<number>(edges.length - 1).fill(0),
      below: 0,
      above: 0,
      integral: exactIntegers,
    };
    this.#scale = Number.isFinite(range[1] - range[0]) ? 1 : 0.5;
  }

  /** The bin of a finite value: -1 below the first, and the number of bins above the last. */
  binOf(value: number): number {
    const { edges } = this.histogram;
    const bins = edges.length - 1;
    const low = edges[0];
    const high = edges[bins];
    if (value < low) return -1;
    if (value >= high) return value > high || this.histogram.integral ? bins : bins - 1;
    const scale = this.#scale;
    const fraction = (value * scale - low * scale) / (high * scale - low * scale);
    // Arithmetic can be one bin out, so the edges that are shown have the last word.
    let bin = Math.min(bins - 1, (fraction * bins) | 0);
    while (value < edges[bin]) bin--;
    while (value >= edges[bin + 1]) bin++;
    return bin;
  }

  addAll(values: Numbers): void {
    const { edges, integral } = this.histogram;
    const width = edges[edges.length - 1] - edges[0];
    if (sharedKernels && values instanceof Float32Array && !integral && width > 1e-100 && width < Infinity)
      return this.#addFloat32(sharedKernels, values);
    for (let i = 0; i < values.length; i++) if (Number.isFinite(values[i])) this.#add(this.binOf(values[i]), 1);
  }

  /** Exact if the distribution is. Otherwise a group is shared among the bins that it reaches. */
  addDistribution(distribution: Distribution): void {
    const below = distribution.countsBelow(this.histogram.edges, !this.histogram.integral);
    const bins = below.length - 1;
    this.#add(-1, below[0]);
    for (let bin = 0; bin < bins; bin++) this.#add(bin, below[bin + 1] - below[bin]);
    this.#add(bins, distribution.total - below[bins]);
  }

  #addFloat32(kernels: Kernels, values: Float32Array): void {
    const bins = this.histogram.counts.length;
    const counters = kernels.counters.subarray(0, bins + 2).fill(0);
    viewAs(Float64Array, kernels.secondInput).set(this.histogram.edges);
    kernels.feed(values, (bytes) => kernels.run.countIntoBins(bytes, bins));
    counters.forEach((count, index) => this.#add(index - 1, count));
  }

  #add(bin: number, count: number): void {
    const { histogram } = this;
    if (bin < 0) histogram.below += count;
    else if (bin === histogram.counts.length) histogram.above += count;
    else histogram.counts[bin] += count;
  }
}

function integerEdges([low, high]: Interval, max: number): number[] {
  const first = Math.ceil(low);
  const span = Math.max(1, Math.floor(high) - first + 1);
  const width = Math.ceil(span / max);
  return Array.from({ length: Math.ceil(span / width) + 1 }, (_, bin) => first + bin * width);
}

/** A range that is one value, or only a few floats wide, gets fewer bins. */
function evenEdges([low, high]: Interval, max: number): number[] {
  const edges = [low];
  for (let bin = 1; bin < max; bin++) {
    const edge = between(low, high, bin / max);
    if (edge > edges[edges.length - 1] && edge < high) edges.push(edge);
  }
  edges.push(high);
  return edges;
}
