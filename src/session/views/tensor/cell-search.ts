// Work that goes through a tensor's cells by position, a band at a time.
import { wideDifferences } from '../../../analysis/comparison/wide-differences';
import { passes, type CellTest, type Finding } from '../../../analysis/findings/findings';
import { AxisSums, marginOf, MAX_CHANNELS } from '../../../analysis/matrix/axis-sums';
import { HeatCounter, type HeatPicture, type HeatRequest } from '../../../analysis/statistics/heat';
import {
  bandAround,
  offsetOf,
  positionOf,
  rowMajorStrides,
  volume,
  wholeBox,
  type Box,
  type Shape,
} from '../../../core/model/box';
import { numericBytes, toNumbers, viewAs } from '../../../core/tensor/elements';
import type { Job } from '../../../core/io/job';
import { checkLimit } from '../../../core/model/limits';
import type { Tensor } from '../../../core/model/tensor';
import { readBox } from '../../../core/tensor/read-tensor';
import { BAND_CELLS, bandsRead, numbersOf, type NumberReader } from '../../../api/values/numbers';
import { aligned, type Pair } from '../../../api/compare/pair';

/** B minus A. */
export function differenceReader(pair: Pair): NumberReader {
  const [a, b] = [aligned(pair, 'a'), aligned(pair, 'b')];
  return async (box) => {
    const [before, after] = await Promise.all([readBox(a, box), readBox(b, box)]);
    const [left, right] = [numericBytes(before.elements), numericBytes(after.elements)];
    const [x, y] = [toNumbers(a.dtype, left), toNumbers(b.dtype, right)];
    const exact = wideDifferences(a.dtype, left, b.dtype, right);
    const values = exact ?? new Float64Array(y.length);
    for (let i = 0; i < values.length; i++) {
      // The same NaN or infinity on both sides is no change.
      if (!exact) values[i] = Object.is(y[i], x[i]) ? 0 : y[i] - x[i];
      if (before.sources[i] !== 1) after.sources[i] = 0;
    }
    return { values, sources: after.sources };
  };
}

export async function heatOf(read: NumberReader, request: HeatRequest, job: Job): Promise<HeatPicture> {
  checkLimit('pixels', request.width * request.height, 'The heat map');
  const counter = new HeatCounter(request);
  const { box, rowAxis, columnAxis } = request;
  const [rows, columns] = (rowAxis === undefined ? [] : [rowAxis, columnAxis]).map((axis) =>
    box.size[axis] <= MAX_CHANNELS ? new AxisSums(box, axis) : undefined,
  );
  for await (const { band, values, sources } of bandsRead(read, box, job))
    for (const gatherer of [counter, rows, columns]) gatherer?.add(band, values, sources);
  const picture = counter.finish();
  const margins = {
    rows: rows && marginOf(rows.finish(), picture.height),
    columns: columns && marginOf(columns.finish(), picture.width),
  };
  return { ...picture, margins };
}

/** `largest` goes by magnitude. */
export type Extreme = 'least' | 'greatest' | 'largest';

type ExactReader = (box: Box) => Promise<{ values: ArrayLike<number | bigint>; sources: Uint8Array }>;

/** As `numbersOf`, but 64-bit integers are not rounded, which would make ties of their extremes. */
export function exactValuesOf(tensor: Tensor): ExactReader {
  if (tensor.dtype !== 'int64' && tensor.dtype !== 'uint64') return numbersOf(tensor);
  return async (box) => {
    const { elements, sources } = await readBox(tensor, box);
    const bytes = numericBytes(elements);
    return { values: tensor.dtype === 'int64' ? viewAs(BigInt64Array, bytes) : viewAs(BigUint64Array, bytes), sources };
  };
}

/** The first cell that has the extreme of the finite values. */
export async function findExtreme(
  read: ExactReader,
  shape: Shape,
  extreme: Extreme,
  job: Job,
): Promise<Shape | undefined> {
  let best: number | bigint = -Infinity;
  let [place, first] = [-1, 0];
  for await (const { values, sources } of bandsRead(read, wholeBox(shape), job)) {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      const score = extreme === 'least' || (extreme === 'largest' && value < 0) ? -value : value;
      if (score > best && score !== Infinity && sources[at] === 1) [best, place] = [score, first + at];
    }
    first += values.length;
  }
  return place < 0 ? undefined : positionOf(place, shape);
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
  const count = volume(tensor.shape);
  const isHit = passes(test);
  let at = from ? flat(from) + step : 0;
  job.expect(step > 0 ? count - at : at + 1);
  while (at >= 0 && at < count) {
    const band = bandAround(tensor.shape, at, BAND_CELLS);
    const { values, sources } = await numbersOf(tensor)(band);
    const [first, begin] = [flat(band.start), at];
    for (; at >= first && at < first + values.length; at += step) {
      if (sources[at - first] === 1 && isHit(values[at - first])) return positionOf(at, tensor.shape);
    }
    await job.step(Math.abs(at - begin));
  }
  return undefined;
}

/** As `findCell`, for the first cell of each of a finding's rows or columns. */
export function findChannel(
  { shape }: Tensor,
  { axis = 0, indices = [] }: Partial<Finding>,
  from: Shape | undefined,
  step: 1 | -1,
): Shape | undefined {
  const at = from?.[axis] ?? -1;
  const index = step > 0 ? indices.find((each) => each > at) : indices.findLast((each) => each < at);
  return index === undefined ? undefined : shape.map((_, other) => (other === axis ? index : 0));
}

/** As `findChannel`, for the first NaN of each channel. */
export async function findNaNInChannels(
  tensor: Tensor,
  finding: Finding,
  from: Shape | undefined,
  step: 1 | -1,
  job: Job,
): Promise<Shape | undefined> {
  const size = tensor.shape.with(finding.axis ?? 0, 1);
  for (let start = findChannel(tensor, finding, from, step); start; start = findChannel(tensor, finding, start, step)) {
    for await (const { band, values } of bandsRead(numbersOf(tensor), { start, size }, job)) {
      const at = values.findIndex(Number.isNaN);
      if (at >= 0) return positionOf(at, band.size).map((offset, axis) => band.start[axis] + offset);
    }
  }
  return undefined;
}
