import { compareBytes } from '../core/bytes';
import { bytesOf, kindOf, type DType } from '../core/dtype';
import { countElements, numericBytes, toNumbers, viewAs, type Elements, type Numbers } from '../core/elements';

/** How B's values differ from A's. The figures are in float64, over the positions where both are finite. */
export interface Difference {
  /** `identical` is bit for bit. `equal` is the same numbers in another type, or with another zero or NaN. */
  likeness: 'identical' | 'equal' | 'different';
  /** max |b - a|. Null, like the next two, for strings. */
  maxAbsDiff: number | null;
  /** ‖b - a‖ / ‖a‖, or null if that divides by zero. */
  relativeL2: number | null;
  /** a · b / (‖a‖ ‖b‖), or null if that divides by zero. */
  cosine: number | null;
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
  const sums = new PairSums(size, kindOf(a.dtype) === 'complex');
  let identical = a.dtype === b.dtype;
  for await (const [left, right] of inStep(a, b)) {
    identical &&= sameElements(left, right);
    if (a.dtype !== 'string') sums.add(partsOf(a.dtype, left), partsOf(b.dtype, right));
    await onRun(countElements(a.dtype, left));
  }
  const { maxAbsDiff, nonFinitePairs, nonFiniteChanges } = sums;
  // Past 2^53, integers that differ can round to the same float64.
  const mayHide = size >= 2 ** 53 && [a, b].some(({ dtype }) => kindOf(dtype) === 'int');
  const equal = a.dtype !== 'string' && maxAbsDiff === 0 && nonFiniteChanges === 0 && !mayHide;
  const likeness = identical ? 'identical' : equal ? 'equal' : 'different';
  if (a.dtype === 'string')
    return { likeness, maxAbsDiff: null, relativeL2: null, cosine: null, nonFinitePairs, nonFiniteChanges };
  const [normA, normB] = [Math.sqrt(sums.aa), Math.sqrt(sums.bb)];
  return {
    likeness,
    maxAbsDiff,
    relativeL2: normA > 0 ? Math.sqrt(sums.dd) / normA : null,
    cosine: normA > 0 && normB > 0 ? (maxAbsDiff === 0 ? 1 : Math.max(-1, Math.min(1, sums.ab / normA / normB))) : null,
    nonFinitePairs,
    nonFiniteChanges,
  };
}

/** Pairs up two streams that hold equally many elements, in runs of unequal length. */
async function* inStep(a: Side, b: Side): AsyncGenerator<[Elements, Elements]> {
  const others = b.runs[Symbol.asyncIterator]();
  let right: Elements = [];
  try {
    for await (let left of a.runs) {
      while (left.length > 0) {
        while (right.length === 0) {
          const next = await others.next();
          if (next.done) throw new Error('One tensor ended before the other');
          right = next.value;
        }
        const count = Math.min(countElements(a.dtype, left), countElements(b.dtype, right));
        yield [part(a.dtype, left, 0, count), part(b.dtype, right, 0, count)];
        [left, right] = [part(a.dtype, left, count), part(b.dtype, right, count)];
      }
    }
    // A stored checksum is checked only at the stream's end.
    while (!(await others.next()).done);
  } finally {
    await others.return?.();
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

class PairSums {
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

  add(a: Numbers, b: Numbers): void {
    const scale = this.#scale;
    let aa = 0;
    let bb = 0;
    let ab = 0;
    let dd = 0;
    let most = 0;
    for (let i = 0; i < a.length; i++) {
      const x = a[i] * scale;
      const y = b[i] * scale;
      const d = y - x;
      if (d - d === 0) {
        aa += x * x;
        bb += y * y;
        ab += x * y;
        dd += d * d;
        if (Math.abs(b[i] - a[i]) > most) most = Math.abs(b[i] - a[i]);
      } else {
        this.nonFinitePairs++;
        if (!Object.is(x, y)) this.nonFiniteChanges++;
      }
    }
    for (let i = 0; this.#complex && i < a.length; i += 2) {
      const distance = Math.hypot(b[i] - a[i], b[i + 1] - a[i + 1]);
      if (distance > most && distance < Infinity) most = distance;
    }
    this.aa += aa;
    this.bb += bb;
    this.ab += ab;
    this.dd += dd;
    this.maxAbsDiff = Math.max(this.maxAbsDiff, most);
  }
}
