import type { DType } from '../../../core/model/dtype';

/** The `TensorProto` field that holds each type's values. V1 cannot store the types that are absent. */
export const VALUE_FIELDS: Partial<Record<DType, number>> = {
  float32: 5,
  float64: 6,
  int32: 7,
  int16: 7,
  int8: 7,
  uint8: 7,
  uint16: 7,
  qint8: 7,
  quint8: 7,
  qint32: 7,
  string: 8,
  complex64: 9,
  int64: 10,
  bool: 11,
  complex128: 12,
  float16: 13,
  uint32: 16,
  uint64: 17,
};
