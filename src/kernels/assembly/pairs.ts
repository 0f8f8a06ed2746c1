import { areFinite, INPUT, SECOND_INPUT, setResult, sumOfCounts, sumOfDoubles, upperHalf } from './memory';

/** The sums of src/analysis/pair-sums.ts, over a multiple of 4 float32 values in each input. */
export function sumPairs(bytes: usize): void {
  sumAll(bytes);
  setResult(5, 0);
  setResult(6, 0);
}

/** The same for inputs that hold NaN or Inf. Such pairs are counted, and made zeros, which add nothing to a sum. */
export function sumFinitePairs(bytes: usize): void {
  let nonFinite = i32x4.splat(0);
  let changes = nonFinite;
  for (let at: usize = 0; at < bytes; at += 16) {
    const a = v128.load(at, INPUT);
    const b = v128.load(at, SECOND_INPUT);
    const finite = v128.and(areFinite(a), areFinite(b));
    const same = v128.or(f32x4.eq(a, b), v128.and(f32x4.ne(a, a), f32x4.ne(b, b)));
    nonFinite = i32x4.sub(nonFinite, v128.not(finite));
    changes = i32x4.sub(changes, v128.not(v128.or(finite, same)));
    v128.store(at, v128.and(a, finite), INPUT);
    v128.store(at, v128.and(b, finite), SECOND_INPUT);
  }
  sumAll(bytes);
  setResult(5, sumOfCounts(nonFinite));
  setResult(6, sumOfCounts(changes));
}

function sumAll(bytes: usize): void {
  let aa = f64x2.splat(0);
  let bb = aa;
  let ab = aa;
  let dd = aa;
  let max = aa;
  for (let at: usize = 0; at < bytes; at += 16) {
    const a = v128.load(at, INPUT);
    const b = v128.load(at, SECOND_INPUT);
    const a0 = f64x2.promote_low_f32x4(a);
    const a1 = f64x2.promote_low_f32x4(upperHalf(a));
    const b0 = f64x2.promote_low_f32x4(b);
    const b1 = f64x2.promote_low_f32x4(upperHalf(b));
    const d0 = f64x2.sub(b0, a0);
    const d1 = f64x2.sub(b1, a1);
    aa = f64x2.add(aa, f64x2.add(f64x2.mul(a0, a0), f64x2.mul(a1, a1)));
    bb = f64x2.add(bb, f64x2.add(f64x2.mul(b0, b0), f64x2.mul(b1, b1)));
    ab = f64x2.add(ab, f64x2.add(f64x2.mul(a0, b0), f64x2.mul(a1, b1)));
    dd = f64x2.add(dd, f64x2.add(f64x2.mul(d0, d0), f64x2.mul(d1, d1)));
    max = f64x2.pmax(max, f64x2.pmax(f64x2.abs(d0), f64x2.abs(d1)));
  }
  setResult(0, sumOfDoubles(aa));
  setResult(1, sumOfDoubles(bb));
  setResult(2, sumOfDoubles(ab));
  setResult(3, sumOfDoubles(dd));
  setResult(4, Math.max(f64x2.extract_lane(max, 0), f64x2.extract_lane(max, 1)));
}
