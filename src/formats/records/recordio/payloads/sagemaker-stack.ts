// A SageMaker field that has one shape in every record is also a tensor, with a row for each record.
import { sameShape, volume, wholeBox, type Shape } from '../../../../core/model/box';
import { bytesOf } from '../../../../core/model/dtype';
import type { SliceData, Tensor } from '../../../../core/model/tensor';
import { fail } from '../../../../core/model/problem';
import type { RecordReader } from '../../../../core/model/records';
import { parseRecord, type FeatureType, type TensorFeature } from './sagemaker-record';

const RUN_ELEMENTS = 2 ** 16;

export interface Stack {
  name: string;
  dtype: FeatureType;
  rowShape: Shape;
  storedBytes: number;
}

/** The shape of a feature as a dense row, or undefined if its values, keys and shape contradict each other. */
export function rowShapeOf({ count, keys, shape }: TensorFeature): Shape | undefined {
  if (shape.length === 0) return keys.length === 0 ? [count] : undefined;
  const size = volume(shape);
  if (!shape.every((length) => length >= 0) || !Number.isSafeInteger(size)) return undefined;
  if (keys.length === 0) return count === 0 || count === size ? shape : undefined;
  const valid = keys.length === count && keys.every((key) => key >= 0 && key < size) && new Set(keys).size === count;
  return valid ? shape : undefined;
}

export function belongsTo(stack: Stack, feature: TensorFeature): boolean {
  const shape = rowShapeOf(feature);
  return feature.dtype === stack.dtype && shape !== undefined && sameShape(shape, stack.rowShape);
}

export function stackedTensor(stack: Stack, rows: number, records: RecordReader): Tensor {
  const { file } = records;
  const { name, dtype, rowShape, storedBytes } = stack;
  const shape = [rows, ...rowShape];
  const width = volume(rowShape);
  const unit = bytesOf(dtype);

  const featureIn = (payload: Uint8Array, row: number): TensorFeature =>
    parseRecord(payload)?.tensors.find((found) => found.name === name) ??
    fail('file-changed', `Record ${row} of ${file} no longer has ${name}. Open the file again.`, { file });

  async function* read(start: number, end: number): AsyncGenerator<Uint8Array> {
    if (start === end) return;
    const runFrom = (element: number): Uint8Array => new Uint8Array(Math.min(RUN_ELEMENTS, end - element) * unit);
    let first = start;
    let run = runFrom(first);
    let row = Math.floor(start / width);
    for await (const batch of records.payloads(row, Math.ceil(end / width))) {
      for (const payload of batch) {
        const feature = featureIn(payload, row);
        const rowStart = width * row++;
        placeRow(feature, run, rowStart - first);
        // A row may complete no run, or many.
        while (first + run.length / unit <= rowStart + width) {
          first += run.length / unit;
          yield run;
          if (first === end) return;
          run = runFrom(first);
          placeRow(feature, run, rowStart - first);
        }
      }
    }
  }

  const open = async (): Promise<SliceData> => ({ offset: 0, length: storedBytes, interleaved: true, read });
  return { name, dtype, shape, slices: [{ ...wholeBox(shape), file, offset: 0, bytes: storedBytes, open }] };
}

/** Copies what falls inside `run` of a row that begins at element `at`, which may be negative. */
function placeRow({ dtype, values, keys }: TensorFeature, run: Uint8Array, at: number): void {
  const unit = bytesOf(dtype);
  if (keys.length === 0) {
    const skipped = Math.max(0, -at) * unit;
    return run.set(values.subarray(skipped, run.length - at * unit), Math.max(0, at) * unit);
  }
  keys.forEach((key, index) => {
    const target = (at + key) * unit;
    if (target >= 0 && target < run.length) run.set(values.subarray(index * unit, (index + 1) * unit), target);
  });
}
