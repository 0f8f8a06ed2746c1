import type { DType } from '../../core/model/dtype';
import { toNumbers, viewAs } from '../../core/tensor/elements';

function exactValues(dtype: DType, bytes: Uint8Array): ArrayLike<number | bigint> {
  if (dtype === 'int64') return viewAs(BigInt64Array, bytes);
  return dtype === 'uint64' ? viewAs(BigUint64Array, bytes) : toNumbers(dtype, bytes);
}

/** B less A, subtracted before it is rounded. Undefined unless one has 64-bit integers, which float64 cannot hold. */
export function wideDifferences(
  typeOfA: DType,
  a: Uint8Array,
  typeOfB: DType,
  b: Uint8Array,
): Float64Array | undefined {
  if (![typeOfA, typeOfB].some((dtype) => dtype === 'int64' || dtype === 'uint64')) return undefined;
  const [before, after] = [exactValues(typeOfA, a), exactValues(typeOfB, b)];
  return Float64Array.from({ length: after.length }, (_, i) => {
    const [x, y] = [Number(before[i]), Number(after[i])];
    return Number.isInteger(x) && Number.isInteger(y) ? Number(BigInt(after[i]) - BigInt(before[i])) : y - x;
  });
}
