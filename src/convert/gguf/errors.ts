// How much quantizing changes each kind of tensor, from a sample of its values.
import { groupBy, indices, sumOf } from '../../core/collections';
import { fillFrom } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import type { Note } from '../../core/model/output';
import { isBadData } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { toNumbers } from '../../core/tensor/elements';
import { streamRange } from '../../core/tensor/read-tensor';
import { byteSize, counted, figure } from '../../core/text/humanize';
import { BLOCK_TYPES } from '../../formats/gguf/types';
import type { KernelFloat } from '../../kernels/kernels';
import { quantizeInto } from '../../kernels/quantizers';
import type { Block } from '../../models/recipes/quantize';
import { kindOfTensor } from './types';

const SAMPLES = 4;
const SAMPLE_VALUES = 2 ** 15;

export interface QuantizedTensor {
  name: string;
  block: Block;
  bytes: number;
  /** What is quantized. Of a stack of experts, the first. */
  values: Tensor;
  /** The stored tensor, if the values come from it alone. */
  stored?: Tensor;
}

interface Squares {
  values: number;
  errors: number;
}

/** A conversion is planned many times over. */
const measured = new WeakMap<Tensor, Map<string, Squares>>();

/** One for each kind, which names its types. */
export async function errorNotes(tensors: QuantizedTensor[], job: Job): Promise<Note[]> {
  const notes: Note[] = [];
  for (const [kind, ofKind] of groupBy(tensors, ({ name }) => kindOfTensor(name))) {
    const parts: string[] = [];
    for (const [type, own] of groupBy(ofKind, ({ block }) => block.name)) {
      const samples: Squares[] = [];
      for (const at of indices(SAMPLES)) {
        samples.push(await sampleOf(own[Math.floor((at * own.length) / SAMPLES)], at));
        await job.step();
      }
      const error = Math.sqrt(sumOf(samples, ({ errors }) => errors) / sumOf(samples, ({ values }) => values));
      const size = byteSize(sumOf(own, ({ bytes }) => bytes));
      const percent = Number.isFinite(error) ? `about ${figure(100 * error, 2)}%` : 'not known';
      parts.push(`${type} (${counted(own.length, 'tensor')}, ${size}, error ${percent})`);
    }
    notes.push({ kind: 'change', message: `${kind} becomes ${parts.join(' and ')}.` });
  }
  return notes;
}

async function sampleOf({ name, values, block, stored }: QuantizedTensor, at: number): Promise<Squares> {
  const known = (stored && measured.get(stored)) ?? new Map<string, Squares>();
  if (stored) measured.set(stored, known);
  const key = `${name} ${block.name} ${at}`;
  const squares = known.get(key) ?? (await measure(values, block, (at + 0.5) / SAMPLES));
  known.set(key, squares);
  return squares;
}

/** `position` says where in the tensor the sample lies, from 0 to 1. */
async function measure(tensor: Tensor, block: Block, position: number): Promise<Squares> {
  const total = volume(tensor.shape);
  const count = Math.min(total, SAMPLE_VALUES);
  const start = Math.floor(((total - count) * position) / block.values) * block.values;
  const elements = new Uint8Array(count * bytesOf(tensor.dtype));
  const [blocks, restored] = [new Uint8Array((count / block.values) * block.bytes), new Float32Array(count)];
  const squares = { values: 0, errors: 0 };
  try {
    await fillFrom(streamRange(tensor, start, start + count), elements);
  } catch (thrown) {
    // The scan that precedes every conversion reports damage.
    if (isBadData(thrown)) return squares;
    throw thrown;
  }
  if (!quantizeInto(blocks, block, tensor.dtype as KernelFloat, elements)) return squares;
  (await [...BLOCK_TYPES.values()].find(({ name }) => name === block.name)?.load())?.(blocks, restored);
  const values = toNumbers(tensor.dtype, elements);
  for (let at = 0; at < count; at++) {
    squares.values += values[at] ** 2;
    squares.errors += (values[at] - restored[at]) ** 2;
  }
  return squares;
}
