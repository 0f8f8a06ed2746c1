import { bytesOfView, type Numbers } from '../../core/tensor/elements';
import { sharedKernels, type Kernels } from '../../kernels/kernels';

/** Running sums over the positions where both values are finite. */
export class PairSums {
  aa = 0;
  bb = 0;
  ab = 0;
  dd = 0;
  maxAbsDiff = 0;
  nonFinitePairs = 0;
  nonFiniteChanges = 0;
  /** A power of two that keeps squares within float64. The ratios do not depend on it. */
  readonly #scale: number;
  readonly #complex: boolean;

  constructor(size: number, complex: boolean) {
    this.#scale = size > 1e100 ? 2 ** -600 : size < 1e-100 ? 2 ** 600 : 1;
    this.#complex = complex;
  }

  /** `differences` stand in for `b - a`, where the values have been rounded. */
  add(a: Numbers, b: Numbers, differences?: Float64Array): void {
    const singles = a instanceof Float32Array && b instanceof Float32Array && this.#scale === 1 && !this.#complex;
    if (!sharedKernels || !singles) return this.#addPlainly(a, b, differences);
    const fours = a.length - (a.length % 4);
    this.#addSingles(sharedKernels, a.subarray(0, fours), bytesOfView(b));
    this.#addPlainly(a.subarray(fours), b.subarray(fours));
  }

  #addSingles(kernels: Kernels, a: Numbers, b: Uint8Array): void {
    const { run, results } = kernels;
    kernels.feed(a, (bytes, offset) => {
      kernels.secondInput.set(b.subarray(offset, offset + bytes));
      run.sumPairs(bytes);
      if (!Number.isFinite(results[3])) run.sumFinitePairs(bytes);
      const [aa, bb, ab, dd, max, nonFinitePairs, nonFiniteChanges] = results;
      this.#addSums(aa, bb, ab, dd, max);
      this.nonFinitePairs += nonFinitePairs;
      this.nonFiniteChanges += nonFiniteChanges;
    });
  }

  #addPlainly(a: Numbers, b: Numbers, differences?: Float64Array): void {
    const scale = this.#scale;
    let aa = 0;
    let bb = 0;
    let ab = 0;
    let dd = 0;
    let max = 0;
    for (let i = 0; i < a.length; i++) {
      const x = a[i] * scale;
      const y = b[i] * scale;
      const unscaled = differences ? differences[i] : b[i] - a[i];
      const d = differences ? unscaled * scale : y - x;
      if (d - d === 0) {
        aa += x * x;
        bb += y * y;
        ab += x * y;
        dd += d * d;
        if (Math.abs(unscaled) > max) max = Math.abs(unscaled);
      } else {
        this.nonFinitePairs++;
        if (!Object.is(x, y)) this.nonFiniteChanges++;
      }
    }
    for (let i = 0; this.#complex && i < a.length; i += 2) {
      const distance = Math.hypot(b[i] - a[i], b[i + 1] - a[i + 1]);
      if (distance > max && distance < Infinity) max = distance;
    }
    this.#addSums(aa, bb, ab, dd, max);
  }

  #addSums(aa: number, bb: number, ab: number, dd: number, max: number): void {
    this.aa += aa;
    this.bb += bb;
    this.ab += ab;
    this.dd += dd;
    this.maxAbsDiff = Math.max(this.maxAbsDiff, max);
  }
}
