// Work that goes through a tensor's cells by position, a band at a time.
import { passes, type CellTest } from '../analysis/findings';
import { HeatCounter, type HeatPicture, type HeatRequest } from '../analysis/heat';
import { bandsOf, offsetOf, rowMajorStrides, volume, wholeBox, type Box, type Shape } from '../core/box';
import { numericBytes, toNumbers, type Numbers } from '../core/elements';
import type { Job } from '../core/job';
import { checkLimit } from '../core/limits';
import type { Tensor } from '../core/model';
import { readBox } from '../core/read-tensor';
import type { Pair } from './comparison/comparison';

const BAND_CELLS = 2 ** 20;

/** Gives a box's values. `sources` is 1 for each cell that has one. */
export type NumberReader = (box: Box) => Promise<{ values: Numbers; sources: Uint8Array }>;

export function numbersOf(tensor: Tensor): NumberReader {
  return async (box) => {
    const { elements, sources } = await readBox(tensor, box);
    return { values: toNumbers(tensor.dtype, numericBytes(elements)), sources };
  };
}

/** B less A. */
export function differenceReader({ a, b }: Pair): NumberReader {
  return async (box) => {
    const [before, after] = await Promise.all([numbersOf(a.tensor)(box), numbersOf(b.tensor)(box)]);
    const values = new Float64Array(after.values);
    for (let i = 0; i < values.length; i++) {
      // The same NaN or infinity on both sides is no change.
      values[i] = Object.is(values[i], before.values[i]) ? 0 : values[i] - before.values[i];
      if (before.sources[i] !== 1) after.sources[i] = 0;
    }
    return { values, sources: after.sources };
  };
}

export async function heatOf(read: NumberReader, request: HeatRequest, job: Job): Promise<HeatPicture> {
  checkLimit('pixels', request.width * request.height, 'The heat map');
  const counter = new HeatCounter(request);
  job.expect(volume(request.box.size));
  for (const band of bandsOf(request.box, BAND_CELLS)) {
    const { values, sources } = await read(band);
    counter.add(band, values, sources);
    await job.step(values.length);
  }
  return counter.finish();
}

/** The first cell that passes a test after `from` in row-major order, or the last before it. Without `from`, the first of all. */
export async function findCell(
  tensor: Tensor,
  test: CellTest,
  from: Shape | undefined,
  step: 1 | -1,
  job: Job,
): Promise<Shape | undefined> {
  const whole = wholeBox(tensor.shape);
  const strides = rowMajorStrides(tensor.shape);
  const flat = (index: Shape): number => offsetOf(index, whole.start, strides);
  const begin = from ? flat(from) + step : 0;
  const isAhead = ({ start, size }: Box): boolean =>
    step > 0 ? flat(start) + volume(size) > begin : flat(start) <= begin;
  const bands = [...bandsOf(whole, BAND_CELLS)].filter(isAhead);
  const isHit = passes(test);
  job.expect(bands.length);
  for (const band of step > 0 ? bands : bands.toReversed()) {
    const { values, sources } = await numbersOf(tensor)(band);
    const first = flat(band.start);
    for (
      let cell = Math.max(0, Math.min(values.length - 1, begin - first));
      cell >= 0 && cell < values.length;
      cell += step
    ) {
      if (sources[cell] === 1 && isHit(values[cell]))
        return tensor.shape.map((length, axis) => Math.floor((first + cell) / strides[axis]) % length);
    }
    await job.step(1);
  }
  return undefined;
}
