import type { DType } from '../../core/model/dtype';

/** The fields of TensorProto that hold values when `raw_data` does not. */
export const VALUE_FIELDS = { float: 4, int32: 5, string: 6, int64: 7, double: 10, uint64: 11 } as const;

const { float, int32, string, int64, double, uint64 } = VALUE_FIELDS;

/** By `data_type`. Small floats are in `int32_data` as bit patterns, and four-bit types as packed bytes. */
export const ONNX_DTYPES = new Map<number, [dtype: DType, field: number]>([
  [1, ['float32', float]],
  [2, ['uint8', int32]],
  [3, ['int8', int32]],
  [4, ['uint16', int32]],
  [5, ['int16', int32]],
  [6, ['int32', int32]],
  [7, ['int64', int64]],
  [8, ['string', string]],
  [9, ['bool', int32]],
  [10, ['float16', int32]],
  [11, ['float64', double]],
  [12, ['uint32', uint64]],
  [13, ['uint64', uint64]],
  [14, ['complex64', float]],
  [15, ['complex128', double]],
  [16, ['bfloat16', int32]],
  [17, ['float8_e4m3fn', int32]],
  [18, ['float8_e4m3fnuz', int32]],
  [19, ['float8_e5m2', int32]],
  [20, ['float8_e5m2fnuz', int32]],
  [21, ['uint4', int32]],
  [22, ['int4', int32]],
  [23, ['float4_e2m1fn', int32]],
  [24, ['float8_e8m0fnu', int32]],
]);

export function undecodedName(dataType: number): string {
  return { 25: 'uint2', 26: 'int2' }[dataType] ?? `data_type ${dataType}`;
}
