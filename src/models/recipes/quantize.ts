// A tensor of floats as ggml's blocks.
import { volume, wholeBox } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import { storedBytes, type SliceData, type Tensor } from '../../core/model/tensor';
import { wholeUnits } from '../../core/tensor/plain-slice';
import { isStoredRowMajor, streamRowMajor } from '../../core/tensor/read-tensor';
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
    for await (const run of wholeUnits(valuesBetween(tensor, first * block.values, last * block.values), unit)) {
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
  const { file = '', offset = 0 } = tensor.slices.at(0) ?? {};
  const bytes = storedBytes(tensor);
  const open = async (): Promise<SliceData> => ({ offset, length: bytes, interleaved: true, read });
  return { name, dtype: 'uint8', shape, slices: [{ ...wholeBox(shape), file, offset, bytes, open }] };
}

/** In row-major order, however the tensor is sliced or stored. */
export async function* valuesBetween(tensor: Tensor, start: number, end: number): AsyncGenerator<Uint8Array> {
  if (start >= end) return;
  if (await isStoredRowMajor(tensor))
    return yield* (await tensor.slices[0].open()).read(start, end) as AsyncIterable<Uint8Array>;
  const [unit, width] = [bytesOf(tensor.dtype), volume(tensor.shape.slice(1))];
  const [first, last] = [Math.floor(start / width), Math.ceil(end / width)];
  const box = { start: wholeBox(tensor.shape).start.with(0, first), size: tensor.shape.with(0, last - first) };
  let position = first * width * unit;
  for await (const run of streamRowMajor(tensor, box) as AsyncIterable<Uint8Array>) {
    const wanted = run.subarray(Math.max(0, start * unit - position), end * unit - position);
    if (wanted.length > 0) yield wanted;
    if ((position += run.length) >= end * unit) return;
  }
}
