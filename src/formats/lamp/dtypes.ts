import type { DType } from '../../core/model/dtype';

/** By ATen's `ScalarType`. A comment in lamp's schema gives 16 for bfloat16, but its code uses 15. */
export const LAMP_DTYPES = new Map<number, DType>([
  [0, 'uint8'],
  [1, 'int8'],
  [2, 'int16'],
  [3, 'int32'],
  [4, 'int64'],
  [5, 'float16'],
  [6, 'float32'],
  [7, 'float64'],
  [9, 'complex64'],
  [10, 'complex128'],
  [11, 'bool'],
  [15, 'bfloat16'],
]);
