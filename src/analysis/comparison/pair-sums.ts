import { bytesOf, type DType } from '../../core/model/dtype';
import { bytesOfView, type Numbers } from '../../core/tensor/elements';
import { isKernelFloat, sharedKernels } from '../../kernels/kernels';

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

  /** ‖a‖ and ‖b - a‖. */
  get norms(): { normOfA: number; distance: number } {
    return { normOfA: Math.sqrt(this.aa) / this.#scale, distance: Math.sqrt(this.dd) / this.#scale };
  }

  /** For the usual floats. Tells whether their bits are the same as float32, or undefined if it could not add them. */
  addFloats(typeOfA: DType, a: Uint8Array, typeOfB: DType, b: Uint8Array): boolean | undefined {
    if (!sharedKernels || !isKernelFloat(typeOfA) || !isKernelFloat(typeOfB) || this.#scale !== 1) return undefined;
    const { run, results, input } = sharedKernels;
    const [unitA, unitB] = [bytesOf(typeOfA), bytesOf(typeOfB)];
    let same = true;
    for (let at = 0, count = a.length / unitA; at < count;) {
      const end = Math.min(count, at + input.length / 4);
      sharedKernels.loadFloat32(typeOfA, a.subarray(at * unitA, end * unitA));
      sharedKernels.loadFloat32(typeOfB, b.subarray(at * unitB, end * unitB), true);
      if (!run.sumPairs(4 * (end - at))) same = false;
      this.#addSums(results[0], results[1], results[2], results[3], results[4]);
      this.nonFinitePairs += results[5];
      this.nonFiniteChanges += results[6];
      at = end;
    }
    return same;
  }

  /** `differences` stand in for `b - a`, where the values have been rounded. */
  add(a: Numbers, b: Numbers, differences?: Float64Array): void {
    const float32s = a instanceof Float32Array && b instanceof Float32Array && !this.#complex;
    if (!float32s || this.addFloats('float32', bytesOfView(a), 'float32', bytesOfView(b)) === undefined)
      this.#addPlainly(a, b, differences);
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
