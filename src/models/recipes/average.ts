import type { Tensor } from '../../core/model/tensor';
import { computedTensor, type Compute } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';
import { withType, type FloatType } from './cast';

/** The mean of tensors of one shape, summed in float64 and rounded once. */
export function averaged(tensors: Tensor[], to: FloatType): Tensor {
  const [{ name, shape, role }] = tensors;
  const isNarrow = to === 'float16' || to === 'bfloat16';
  const start = (): Compute<Float32Array | Float64Array> => {
    const readers = tensors.map((tensor) => new TileReader(tensor));
    let buffer = new Float64Array(0);
    return async (tile, into) => {
      if (buffer.length < into.length) buffer = new Float64Array(into.length);
      const means = buffer.subarray(0, into.length);
      means.set(await readers[0].numbers(tile));
      for (const reader of readers.slice(1)) {
        const values = await reader.numbers(tile);
        for (let at = 0; at < means.length; at++) means[at] += values[at];
      }
      for (let at = 0; at < means.length; at++) into[at] = means[at] /= readers.length;
      if (isNarrow && into instanceof Float32Array) roundToOdd(into, means);
    };
  };
  const mean = computedTensor(name, { shape, sources: tensors, start, dtype: to === 'float64' ? to : 'float32' });
  return { ...(isNarrow ? withType(mean, to) : mean), role };
}

/** An inexact float32 gets its odd neighbour, so that rounding it again gives what rounding the exact value would. */
function roundToOdd(rounded: Float32Array, exact: Float64Array): void {
  const bits = new Int32Array(rounded.buffer, rounded.byteOffset, rounded.length);
  for (let at = 0; at < bits.length; at++) {
    const excess = Math.abs(rounded[at]) - Math.abs(exact[at]);
    if ((bits[at] & 1) === 0 && Math.abs(excess) > 0) bits[at] += excess > 0 ? -1 : 1;
  }
}
