import type { DType } from '../../core/model/dtype';
import { toNumbers, viewAs, type Numbers } from '../../core/tensor/elements';
import { isNarrow } from '../../core/tensor/narrow-types';
import { sharedKernels } from '../../kernels/kernels';
import { accumulate } from './accumulate';
import { emptyStats, type Accumulated, type Accumulator, type Observer } from './accumulator';
import { Distribution } from './distribution';

/** For tensors that are small enough to hold and sort, which makes their distribution exact. */
export class SortingAccumulator implements Accumulator {
  readonly #dtype: DType;
  readonly #values: Numbers;
  #filled = 0;

  constructor(dtype: DType, count: number) {
    this.#dtype = dtype;
    this.#values = dtype === 'float32' || isNarrow(dtype) ? new Float32Array(count) : new Float64Array(count);
  }

  add(elements: Uint8Array, observer?: Observer): void {
    observer?.add(elements);
    const values = toNumbers(this.#dtype, elements);
    this.#values.set(values, this.#filled);
    this.#filled += values.length;
  }

  finish(): Accumulated {
    const values = this.#values.subarray(0, this.#filled);
    const stats = emptyStats();
    accumulate(values, stats);
    const distribution = Distribution.ofSorted(sorted(values));
    return { stats, distribution };
  }
}

/** The result is valid only until a kernel runs again. NaNs may be at either end. */
function sorted(values: Numbers): Numbers {
  if (!sharedKernels || values instanceof Float64Array || values.byteLength > sharedKernels.input.length)
    return values.sort();
  const float32s = viewAs(Float32Array, sharedKernels.input.subarray(0, values.byteLength));
  float32s.set(values);
  sharedKernels.run.sortFloat32(values.byteLength);
  return float32s;
}
