// The leading singular values of a matrix that is only ever streamed, by block Lanczos on AᵀA with full
// reorthogonalization. Each pass over the matrix adds a block of vectors, so a repeated value is found as often as it occurs.
import { indices } from '../../core/collections';
import type { Job } from '../../core/io/job';
import type { Numbers } from '../../core/tensor/elements';
import { eigenpairs } from './eigen';

/** Also how many values are found. `multiply` is unrolled for it. */
const BLOCK = 8;
export const MAX_PASSES = 40;
/** The vectors then take 84 MB. */
export const MAX_WIDTH = 2 ** 15;
/** Looking at what has been found costs about as much as a pass. */
const CHECKED_PASSES = [1, 2, 3, 4, 6, 8, 12, 16, 22, 30, MAX_PASSES];
const TOLERANCE = 1e-4;
/** Squaring leaves only rounding noise below this share of the greatest square. */
const NOISE = 1e-13;

export interface StreamedMatrix {
  width: number;
  height: number;
  /** About its greatest magnitude, so that squares stay in range. */
  unit: number;
  /** Whole rows of finite values, each of them once. */
  pass(): AsyncIterable<Numbers>;
}

export interface Spectrum {
  /** Greatest first. One under about 3e-7 of the first is given as 0. */
  values: number[];
  /** A bound on their relative error, from the residuals. The true error is usually far smaller. */
  error: number;
  /** ‖A‖²_F / σ₁², or null for a matrix of zeros. */
  stableRank: number | null;
  passes: number;
}

export async function singularValues(matrix: StreamedMatrix, job: Job): Promise<Spectrum> {
  const { width, height, unit } = matrix;
  const random = randomVectors(width);
  const basis: Float64Array[] = [];
  /** Bᵀ AᵀA B, for the basis B. */
  const projected: Float64Array[] = [];
  let remainders = indices(BLOCK).map(random);
  for (let passes = 1; ; passes++) {
    const first = basis.length;
    for (const vector of remainders.slice(0, width - first)) {
      let next = vector;
      while (!orthonormalize(next, basis)) next = random();
      basis.push(next);
      projected.push(new Float64Array(BLOCK * MAX_PASSES));
    }
    const { products, squares } = await multiplyAll(matrix, basis.slice(first));
    for (const [at, product] of products.entries()) {
      for (const [other, share] of project(product, basis).entries())
        projected[first + at][other] = projected[other][first + at] = share;
      await job.step();
    }
    remainders = products;
    const isComplete = basis.length === width;
    if (!isComplete && !CHECKED_PASSES.includes(passes)) continue;

    const pairs = (await eigenpairs(projected, products.length, job)).slice(0, Math.min(BLOCK, height));
    const noise = NOISE * pairs[0].value;
    const errors = pairs.map(({ value, tail }) => {
      const residual = combinedNorm(products, tail);
      return residual <= noise ? 0 : residual / (2 * Math.max(value, noise));
    });
    const error = Math.max(...errors);
    if (!isComplete && error > TOLERANCE && passes < MAX_PASSES) continue;
    const values = pairs.map(({ value }) => (value > noise ? Math.sqrt(value) * unit : 0));
    return { values, error, stableRank: squares > 0 ? squares / pairs[0].value : null, passes };
  }
}

/** The same every time, so that one matrix always gives one answer. */
function randomVectors(length: number): () => Float64Array {
  let state = 0x9e3779b9;
  const next = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state / 2 ** 31;
  };
  return () => new Float64Array(length).map(next);
}

function dot(x: Float64Array, y: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i] * y[i];
  return sum;
}

function addMultiple(sum: Float64Array, factor: number, x: Float64Array): void {
  for (let i = 0; i < sum.length; i++) sum[i] += factor * x[i];
}

/** Takes the basis's directions out of a vector, and says how much of each there was. */
function project(vector: Float64Array, basis: Float64Array[]): number[] {
  return basis.map((direction) => {
    const share = dot(vector, direction);
    addMultiple(vector, -share, direction);
    return share;
  });
}

/** False if nothing is left of it. The second round takes out what rounding left in the first. */
function orthonormalize(vector: Float64Array, basis: Float64Array[]): boolean {
  for (const least of [0, 0.5]) {
    project(vector, basis);
    const norm = Math.sqrt(dot(vector, vector));
    if (!(norm > least)) return false;
    for (let i = 0; i < vector.length; i++) vector[i] /= norm;
  }
  return true;
}

function combinedNorm(vectors: Float64Array[], factors: number[]): number {
  const sum = new Float64Array(vectors[0].length);
  vectors.forEach((vector, at) => addMultiple(sum, factors[at], vector));
  return Math.sqrt(dot(sum, sum));
}

/** AᵀA times each vector, and the sum of A's squares, in units. */
async function multiplyAll(
  matrix: StreamedMatrix,
  vectors: Float64Array[],
): Promise<{ products: Float64Array[]; squares: number }> {
  const { width, unit } = matrix;
  const interleaved = new Float64Array(width * BLOCK).map(
    (_, at) => vectors.at(at % BLOCK)?.[Math.floor(at / BLOCK)] ?? 0,
  );
  const sums = new Float64Array(width * BLOCK);
  const row = new Float64Array(width);
  let squares = 0;
  for await (const values of matrix.pass()) {
    for (let start = 0; start < values.length; start += width) {
      for (let i = 0; i < width; i++) row[i] = values[start + i] / unit;
      squares += dot(row, row);
      multiply(row, interleaved, sums);
    }
  }
  return { products: vectors.map((vector, at) => vector.map((_, i) => sums[i * BLOCK + at])), squares };
}

/** `sums += rowᵀ (row · vectors)`, for eight vectors whose components are interleaved. */
function multiply(row: Float64Array, vectors: Float64Array, sums: Float64Array): void {
  let [t0, t1, t2, t3, t4, t5, t6, t7] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0, at = 0; i < row.length; i++, at += BLOCK) {
    const x = row[i];
    t0 += x * vectors[at];
    t1 += x * vectors[at + 1];
    t2 += x * vectors[at + 2];
    t3 += x * vectors[at + 3];
    t4 += x * vectors[at + 4];
    t5 += x * vectors[at + 5];
    t6 += x * vectors[at + 6];
    t7 += x * vectors[at + 7];
  }
  for (let i = 0, at = 0; i < row.length; i++, at += BLOCK) {
    const x = row[i];
    sums[at] += x * t0;
    sums[at + 1] += x * t1;
    sums[at + 2] += x * t2;
    sums[at + 3] += x * t3;
    sums[at + 4] += x * t4;
    sums[at + 5] += x * t5;
    sums[at + 6] += x * t6;
    sums[at + 7] += x * t7;
  }
}
