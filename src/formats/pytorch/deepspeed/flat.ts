// ZeRO cuts tensors as flat vectors, wherever a rank's partition happens to end.
import { boxesOfRange, rowMajorStrides, spanOf, volume, wholeBox, type Box, type Shape } from '../../../core/model/box';
import { bytesOf } from '../../../core/model/dtype';
import type { Problem } from '../../../core/model/problem';
import type { Slice } from '../../../core/model/tensor';
import { unreadableSlice } from '../../../core/tensor/plain-slice';
import { firstIndex } from '../../../core/search';
import type { Archive } from '../archive';
import type { View } from '../saved-tensor';
import { sliceOf } from '../save/zipped';

/** A vector in one rank's file, or the place of one that cannot be had. */
export type Run = { length: number } & ({ archive: Archive; view: View } | { fault: Problem });

/** Runs, laid end to end. */
export class FlatVector {
  readonly length: number;
  readonly #runs: Run[];
  readonly #ends: number[];

  constructor(runs: Run[]) {
    let length = 0;
    this.#runs = runs;
    this.#ends = runs.map((run) => (length += run.length));
    this.length = length;
  }

  /** The slices of a tensor whose elements from `first` on are this vector's `count` from `offset` on. */
  slices(offset: number, count: number, shape: Shape, first = 0): Slice[] {
    const slices: Slice[] = [];
    const ends = this.#ends;
    const end = offset + count;
    for (
      let index = firstIndex(ends.length, (i) => ends[i] > offset), at = offset;
      at < end && index < ends.length;
      index++
    ) {
      const run = this.#runs[index];
      const stop = Math.min(end, ends[index]);
      for (const box of boxesOfRange(wholeBox(shape), first + at - offset, first + stop - offset)) {
        slices.push(sliceIn(run, at - (ends[index] - run.length), box));
        at += volume(box.size);
      }
    }
    return slices;
  }
}

function sliceIn(run: Run, skipped: number, box: Box): Slice {
  if ('fault' in run) return unreadableSlice(box, run.fault.file ?? '', 0, run.fault);
  const { archive, view } = run;
  const [unit, step] = [bytesOf(view.dtype), view.strides[0]];
  const strides = rowMajorStrides(box.size).map((stride) => stride * step);
  const offset = view.offset + skipped * step * unit;
  const part = { ...view, shape: box.size, strides, offset, length: spanOf(box.size, strides) * unit };
  return { ...sliceOf(archive, 'data', part), start: box.start };
}
