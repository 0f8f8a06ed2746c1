// Puts a sparse array's entries in order. Those of one position add up in their own type, in the order of the file.
import type { DType } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import { viewAs } from '../../core/tensor/elements';

interface Entries {
  positions: Float64Array;
  /** Equally many bytes for each position. */
  values: Uint8Array;
}

type Add = (sum: Uint8Array, term: Uint8Array) => void;

const adding =
  (view: (bytes: Uint8Array) => Float32Array | Float64Array | Uint32Array | Uint16Array | Uint8Array): Add =>
  (sum, term) => {
    const sums = view(sum);
    view(term).forEach((value, at) => (sums[at] += value));
  };

const addFloat32 = adding((bytes) => viewAs(Float32Array, bytes));
const addDoubles = adding((bytes) => viewAs(Float64Array, bytes));

/** Signed integers wrap as unsigned ones do. */
const ADDS: Partial<Record<DType, Add>> = {
  float32: addFloat32,
  complex64: addFloat32,
  float64: addDoubles,
  complex128: addDoubles,
  int8: adding((bytes) => bytes),
  uint8: adding((bytes) => bytes),
  int16: adding((bytes) => viewAs(Uint16Array, bytes)),
  int32: adding((bytes) => viewAs(Uint32Array, bytes)),
  int64(sum, term) {
    const sums = viewAs(BigInt64Array, sum);
    viewAs(BigInt64Array, term).forEach((value, at) => (sums[at] += value));
  },
  bool: (sum, term) => term.forEach((value, at) => (sum[at] |= value)),
};

export function coalesce(dtype: DType, { positions, values }: Entries, file: string): Entries {
  const width = values.length / positions.length;
  const order = new Uint32Array(positions.length).map((_, entry) => entry);
  order.sort((a, b) => positions[a] - positions[b] || a - b);
  const sorted = { positions: new Float64Array(positions.length), values: new Uint8Array(values.length) };
  let count = 0;
  for (const entry of order) {
    const term = values.subarray(entry * width, (entry + 1) * width);
    if (count === 0 || sorted.positions[count - 1] !== positions[entry]) {
      sorted.values.set(term, count * width);
      sorted.positions[count++] = positions[entry];
      continue;
    }
    const message = `${file} has a sparse ${dtype} tensor that lists a cell twice. Such sums are not worked out in this type: call coalesce() before saving.`;
    const add = ADDS[dtype] ?? fail('unsupported', message, { file });
    add(sorted.values.subarray((count - 1) * width, count * width), term);
  }
  return { positions: sorted.positions.subarray(0, count), values: sorted.values.subarray(0, count * width) };
}
