import { MAX_PASSES, MAX_WIDTH, singularValues, type Spectrum } from '../../analysis/matrix/singular-values';
import type { Summary } from '../../analysis/statistics/summary';
import { indices } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { bandsOf, type Box } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import { greatestMagnitude } from '../../core/model/magnitude';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import type { Numbers } from '../../core/tensor/elements';
import { permuted } from '../../core/tensor/reorder';
import { grouped } from '../../core/text/humanize';
import { BAND_CELLS, numbersOf } from './numbers';

/** A matrix of up to this size is read once, and held for the later passes. */
const MAX_HELD_BYTES = 64 * 2 ** 20;

/** `box` is one position deep on every other axis. */
export interface PlaneBox {
  box: Box;
  rowAxis: number;
  columnAxis: number;
}

export function spectrumOf(
  { tensor, summary }: { tensor: Tensor; summary?: Summary },
  plane: PlaneBox,
  job: Job,
): Promise<Spectrum> {
  if (kindOf(tensor.dtype) === 'complex') fail('unsupported', 'Singular values are found only for real numbers.');
  const { matrix, box, height, width } = withShortRows(tensor, plane);
  const peak = (summary && greatestMagnitude(summary.stats)) ?? 0;
  const held: Numbers[] = [];
  async function* pass(): AsyncGenerator<Numbers> {
    for (const [at, band] of [...bandsOf(box, BAND_CELLS)].entries()) {
      const values = held.at(at) ?? (await finiteValues(matrix, band));
      if (height * width * values.BYTES_PER_ELEMENT <= MAX_HELD_BYTES) held[at] = values;
      yield values;
      await job.step(values.length);
    }
  }
  job.expect(MAX_PASSES * height * width);
  return singularValues({ width, height, unit: peak || 1, pass }, job);
}

/** A transpose has the same singular values. A large matrix is turned only if it must be, as it is then slow to read. */
function withShortRows(
  tensor: Tensor,
  { box, rowAxis, columnAxis }: PlaneBox,
): { matrix: Tensor; box: Box; height: number; width: number } {
  const [outer, inner] = [Math.min(rowAxis, columnAxis), Math.max(rowAxis, columnAxis)];
  const [height, width] = [box.size[outer], box.size[inner]];
  if (Math.min(height, width) > MAX_WIDTH)
    fail('limit', `Singular values are found where the shorter side is at most ${grouped(MAX_WIDTH)}.`);
  if (width <= height || (width <= MAX_WIDTH && height * width > BAND_CELLS))
    return { matrix: tensor, box, height, width };
  const order = indices(box.size.length).with(outer, inner).with(inner, outer);
  const turned = { start: order.map((axis) => box.start[axis]), size: order.map((axis) => box.size[axis]) };
  return { matrix: permuted(tensor, order), box: turned, height: width, width: height };
}

async function finiteValues(tensor: Tensor, band: Box): Promise<Numbers> {
  const { values, sources } = await numbersOf(tensor)(band);
  for (let i = 0; i < values.length; i++) {
    if (sources[i] !== 1) fail('gap', 'Some of its values are missing, so it has no singular values.');
    if (!Number.isFinite(values[i])) fail('unsupported', 'It has NaN or Inf, so it has no singular values.');
  }
  return values;
}
