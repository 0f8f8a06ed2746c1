import { areFinite, INPUT, resultAt, SECOND_INPUT, setResult, sumOfCounts, sumOfDoubles } from './memory';

/** The sums of src/analysis/comparison/pair-sums.ts, over the float32 values of both inputs. True if their bits are the same. */
export function sumPairs(bytes: usize): bool {
  for (; bytes % 16 !== 0; bytes += 4) {
    store<f32>(bytes, 0, INPUT);
    store<f32>(bytes, 0, SECOND_INPUT);
  }
  const same = haveSameBits(bytes);
  sumAll(bytes);
  setResult(5, 0);
  setResult(6, 0);
  if (!isFinite(resultAt(3))) sumFinitePairs(bytes);
  return same;
}

function haveSameBits(bytes: usize): bool {
  for (let at: usize = 0; at < bytes; at += 16)
    if (v128.any_true(v128.xor(v128.load(at, INPUT), v128.load(at, SECOND_INPUT)))) return false;
  return true;
}

/** For inputs that hold NaN or Inf. Such pairs are counted, and made zeros, which add nothing to a sum. */
function sumFinitePairs(bytes: usize): void {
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
    const a0 = f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT));
    const a1 = f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT + 8));
    const b0 = f64x2.promote_low_f32x4(v128.load64_zero(at, SECOND_INPUT));
    const b1 = f64x2.promote_low_f32x4(v128.load64_zero(at, SECOND_INPUT + 8));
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
