// A tensor of floats as ggml's blocks.
import { bytesOf } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { wholeUnits } from '../../core/tensor/plain-slice';
import { streamRange } from '../../core/tensor/read-tensor';
import { readThrough } from '../../core/tensor/reorder';
import { isKernelFloat } from '../../kernels/kernels';
import type { Quantizer } from '../../kernels/quantizers';

export interface Block {
  name: Quantizer;
  values: number;
  bytes: number;
}

const BUFFER_BYTES = 2 ** 17;
/** Each thread would let some tens of MB of them lie before it collected any. */
const freeBuffers: Uint8Array[] = [];

/** The result is of bytes, with a row of blocks for each row of values. */
export function quantized(tensor: Tensor, block: Block): Tensor {
  const { name, dtype } = tensor;
  const width = tensor.shape.at(-1) ?? 1;
  if (!isKernelFloat(dtype) || width % block.values !== 0)
    throw new RangeError(`"${name}" does not suit ${block.name}`);
  const unit = block.values * bytesOf(dtype);

  const read = async function* (start: number, end: number): AsyncGenerator<Uint8Array> {
    const { quantizeInto, MAX_QUANTIZED } = await import('../../kernels/quantizers');
    const [first, last] = [Math.floor(start / block.bytes), Math.ceil(end / block.bytes)];
    const buffer = freeBuffers.pop() ?? new Uint8Array(BUFFER_BYTES);
    const step = Math.floor(BUFFER_BYTES / block.bytes) * unit;
    let position = first * block.bytes;
    for await (const run of wholeUnits(streamRange(tensor, first * block.values, last * block.values), unit)) {
      for (let at = 0; at < run.length; at += step) {
        const piece = run.subarray(at, at + step);
        if (!quantizeInto(buffer, block, dtype, piece))
          fail(
            'unsupported',
            `"${name}" cannot become ${block.name}: it has NaN, Inf or values past ${MAX_QUANTIZED}.`,
          );
        const length = (piece.length / unit) * block.bytes;
        yield buffer.subarray(Math.max(0, start - position), Math.min(length, end - position));
        position += length;
      }
    }
    freeBuffers.push(buffer);
  };

  const shape = [...tensor.shape.slice(0, -1), (width / block.values) * block.bytes];
  return { name, dtype: 'uint8', shape, slices: readThrough(tensor, shape, read).slices };
}
