import type { Job } from '../../core/io/job';
import { fitsIn, intersect, shapeText, volume, type Box } from '../../core/model/box';
import { bytesOf, isSignedInt, kindOf, type DType } from '../../core/model/dtype';
import { fail, ProblemError } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { allocateElements, countElements, numericBytes, toNumbers, type Elements } from '../../core/tensor/elements';
import { planningBytes } from '../../core/tensor/gather';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import { byteSize } from '../../core/text/humanize';
import type { Entry } from '../open/entry';
import { withUnchangedFiles, type FileOrigin } from '../open/origin';
import type { Values } from './types';

/** A typed array can be larger, but such a box is better streamed. */
const MAX_READ_BYTES = 2 ** 31;

const SIGNED = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };

/** Elements in the nearest type that JavaScript has. The result may share their bytes. */
function toValues(dtype: DType, bytes: Elements): Values {
  if (Array.isArray(bytes)) return bytes;
  if (kindOf(dtype) === 'float') return toNumbers(dtype, bytes);
  if (kindOf(dtype) === 'complex') return toNumbers(dtype === 'complex64' ? 'float32' : 'float64', bytes);
  const Type = (isSignedInt(dtype) ? SIGNED : UNSIGNED)[bytesOf(dtype) as 1 | 2 | 4 | 8];
  // These have bits that are no part of the value.
  if (dtype === 'bool' || dtype.endsWith('int4')) bytes.set(toNumbers(dtype, bytes));
  return new Type(bytes.buffer as ArrayBuffer);
}

/** The tensor, once it is known to have one value, and no more, at each position of the box. */
export function readable({ tensor, coverage }: Entry, box: Box): Tensor {
  const { name, shape, slices } = tensor;
  if (![...box.start, ...box.size].every(Number.isInteger) || !fitsIn(box, shape)) {
    throw new RangeError(
      `The box at ${shapeText(box.start)} of size ${shapeText(box.size)} is not within "${name}" ${shapeText(shape)}.`,
    );
  }
  const undecoded = tensor.dtype === 'opaque' && slices.find(({ fault }) => fault)?.fault;
  if (undecoded) throw new ProblemError(undecoded);
  if (coverage.overlaps.some((overlap) => intersect(overlap, box))) {
    fail('overlap', `Some values of tensor "${name}" are stored twice, and may disagree.`, { tensor: name });
  }
  return tensor;
}

export async function* streamValues(
  entry: Entry,
  origin: FileOrigin,
  box: Box,
  signal?: AbortSignal,
): AsyncGenerator<Values> {
  const tensor = readable(entry, box);
  const release = origin.fileSet.hold();
  try {
    for await (const run of streamRowMajor(tensor, box, { step: async () => signal?.throwIfAborted() })) {
      signal?.throwIfAborted();
      const values = toValues(tensor.dtype, Array.isArray(run) ? run.map((item) => item.slice()) : run.slice());
      await origin.confirmUnchanged();
      yield values;
    }
  } finally {
    await release();
  }
}

export function readValues(entry: Entry, origin: FileOrigin, box: Box, job: Job): Promise<Values> {
  const tensor = readable(entry, box);
  const { name, dtype } = tensor;
  const count = volume(box.size);
  if (count * planningBytes(dtype) > MAX_READ_BYTES) {
    fail(
      'limit',
      `That box of "${name}" is past the limit of ${byteSize(MAX_READ_BYTES)} for one read. Use stream(), or a smaller box.`,
    );
  }
  job.expect(count);
  return withUnchangedFiles([origin], async () => {
    const all = allocateElements(dtype, count);
    let filled = 0;
    for await (const run of streamRowMajor(tensor, box, job)) {
      if (Array.isArray(all)) for (const item of run as Uint8Array[]) all[filled++] = item.slice();
      else all.set(numericBytes(run), (filled += run.length) - run.length);
      await job.step(countElements(dtype, run));
    }
    return toValues(dtype, all);
  });
}
