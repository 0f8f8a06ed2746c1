import { compareBytes } from '../../core/io/bytes';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import {
  countElements,
  numericBytes,
  toNumbers,
  viewAs,
  type Elements,
  type Numbers,
} from '../../core/tensor/elements';
import { PairSums } from './pair-sums';
import { wideDifferences } from './wide-differences';

/** How B's values differ from A's. The stats are in float64, over the positions where both are finite. */
export interface Difference {
  /** `identical` is bit for bit. `equal` is the same numbers in another type, or with another zero or NaN. */
  likeness: 'identical' | 'equal' | 'different';
  /** max |b - a|. Null, like the next two, for strings, and where no position is finite on both sides. */
  maxAbsDiff: number | null;
  /** ‖b - a‖ / ‖a‖, or null if that divides by zero. */
  relativeL2: number | null;
  /** a · b / (‖a‖ ‖b‖), or null if that divides by zero. */
  cosine: number | null;
  /** ‖a‖ and ‖b - a‖, from which the relative L2 of several tensors follows. Absent where `maxAbsDiff` is null. */
  normOfA?: number;
  distance?: number;
  /** Positions where either is NaN or infinite, and those of them where the two are not the same. */
  nonFinitePairs: number;
  nonFiniteChanges: number;
}

export interface Side {
  dtype: DType;
  runs: AsyncIterable<Elements>;
}

/** Whether values of these types can be held against each other at all. */
export function areComparable(a: DType, b: DType): boolean {
  const family = (dtype: DType): string =>
    ['string', 'complex', 'opaque'].includes(kindOf(dtype)) ? kindOf(dtype) : 'real';
  return family(a) === family(b) && a !== 'opaque';
}

/** `size` is the greatest magnitude on either side. `onRun` hears how many elements were compared. */
export async function differenceOf(
  a: Side,
  b: Side,
  size: number,
  onRun: (count: number) => Promise<void>,
): Promise<Difference> {
  const watcher = new PairWatcher(a, b.dtype, size);
  for await (const run of watcher.watch(b.runs)) await onRun(countElements(b.dtype, run));
  return watcher.difference;
}

/** Holds B's values against A's while they stream by on their way to something else. */
export class PairWatcher {
  readonly #a: Side;
  readonly #dtypeOfB: DType;
  readonly #sums: PairSums;
  /** Past 2^53, integers that differ can round to the same float64. */
  readonly #beyondDoubles: boolean;
  #identical: boolean;
  #count = 0;

  constructor(a: Side, dtypeOfB: DType, size: number) {
    this.#a = a;
    this.#dtypeOfB = dtypeOfB;
    this.#sums = new PairSums(size, kindOf(a.dtype) === 'complex');
    this.#beyondDoubles = size >= 2 ** 53;
    this.#identical = a.dtype === dtypeOfB;
  }

  /** The two streams hold equally many elements, in runs of unequal length. */
  async *watch<Run extends Elements>(runsOfB: AsyncIterable<Run>): AsyncGenerator<Run> {
    const [a, b] = [this.#a.dtype, this.#dtypeOfB];
    const others = this.#a.runs[Symbol.asyncIterator]();
    let left: Elements = [];
    const refill = async (): Promise<boolean> => {
      while (left.length === 0) {
        const next = await others.next();
        if (next.done) return false;
        left = next.value;
      }
      return true;
    };
    try {
      for await (const run of runsOfB) {
        for (let right: Elements = run; right.length > 0;) {
          if (!(await refill())) throw new Error('One tensor ended before the other');
          const count = Math.min(countElements(a, left), countElements(b, right));
          this.#add(part(a, left, 0, count), part(b, right, 0, count));
          [left, right] = [part(a, left, count), part(b, right, count)];
        }
        yield run;
      }
      // This also checks a stored checksum, which happens only at the stream's end.
      if (await refill()) throw new Error('One tensor ended before the other');
    } finally {
      await others.return?.();
    }
  }

  /** Once `watch` has ended. */
  get difference(): Difference {
    const dtypes = [this.#a.dtype, this.#dtypeOfB];
    const { aa, bb, ab, dd, maxAbsDiff, nonFinitePairs, nonFiniteChanges } = this.#sums;
    const strings = dtypes.includes('string');
    const equal = !strings && maxAbsDiff === 0 && nonFiniteChanges === 0;
    const likeness = this.#identical ? 'identical' : equal ? 'equal' : 'different';
    if (strings || (nonFinitePairs > 0 && nonFinitePairs === this.#count))
      return { likeness, maxAbsDiff: null, relativeL2: null, cosine: null, nonFinitePairs, nonFiniteChanges };
    const [normA, normB] = [Math.sqrt(aa), Math.sqrt(bb)];
    return {
      likeness,
      maxAbsDiff,
      relativeL2: normA > 0 ? Math.sqrt(dd) / normA : null,
      cosine: normA > 0 && normB > 0 ? (maxAbsDiff === 0 ? 1 : Math.max(-1, Math.min(1, ab / normA / normB))) : null,
      ...this.#sums.norms,
      nonFinitePairs,
      nonFiniteChanges,
    };
  }

  #add(left: Elements, right: Elements): void {
    const { dtype } = this.#a;
    const areNumbers = !Array.isArray(left) && !Array.isArray(right);
    const same = areNumbers ? this.#sums.addFloats(dtype, left, this.#dtypeOfB, right) : undefined;
    this.#identical &&= same ?? sameElements(left, right);
    if (same !== undefined) this.#count += countElements(dtype, left);
    if (same !== undefined || !areNumbers) return;
    const [a, b] = [partsOf(dtype, left), partsOf(this.#dtypeOfB, right)];
    this.#count += a.length;
    this.#sums.add(a, b, this.#beyondDoubles ? wideDifferences(dtype, left, this.#dtypeOfB, right) : undefined);
  }
}

function part(dtype: DType, elements: Elements, start: number, end = countElements(dtype, elements)): Elements {
  return Array.isArray(elements)
    ? elements.slice(start, end)
    : elements.subarray(start * bytesOf(dtype), end * bytesOf(dtype));
}

function sameElements(a: Elements, b: Elements): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.every((item, index) => compareBytes(item, b[index]) === 0);
  const [left, right] = [numericBytes(a), numericBytes(b)];
  if ((left.byteOffset | right.byteOffset | left.length) % 4 !== 0) return compareBytes(left, right) === 0;
  const [x, y] = [viewAs(Int32Array, left), viewAs(Int32Array, right)];
  for (let i = 0; i < x.length; i++) if (x[i] !== y[i]) return false;
  return true;
}

/** A complex number counts as its two parts. */
function partsOf(dtype: DType, elements: Elements): Numbers {
  return toNumbers(
    dtype === 'complex64' ? 'float32' : dtype === 'complex128' ? 'float64' : dtype,
    numericBytes(elements),
  );
}
