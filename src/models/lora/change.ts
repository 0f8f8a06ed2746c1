// How far merging moves a weight.
import type { Job } from '../../core/io/job';
import { sameShape, volume } from '../../core/model/box';
import { storedBytes, type Tensor } from '../../core/model/tensor';
import { TILE_VALUES } from '../../core/tensor/computed';
import { permuted } from '../../core/tensor/reorder';
import { RowReader } from '../../core/tensor/row-reader';
import { TileReader } from '../../core/tensor/tile-reader';
import { inputsOf, type MergedWeight, type ScaledUpdate } from './merged-weight';
import { withAdapter } from './merged-tensor';

/** The L2 norm of the difference. Undefined for a tensor that is new, or has another shape. */
export async function changeNorm(weight: MergedWeight, job: Job): Promise<number | undefined> {
  const { before, start, update } = weight;
  let norm: number | undefined;
  if (weight.columns !== undefined) norm = undefined;
  else if (before === start && !update?.magnitude) norm = update ? await productNorm(update, job) : 0;
  else if (before && sameShape(before.shape, start.shape))
    norm = await distance(before, update ? withAdapter(inputsOf(start, update), update) : start, job);
  await job.step(storedBytes(start));
  return norm;
}

/** ‖BA‖² is the sum of BᵀB times AAᵀ, element by element, so the product need never be formed. */
async function productNorm({ a, b, rank, scale }: ScaledUpdate, job: Job): Promise<number> {
  const rankLast = a.shape.map((_, axis) => (axis + 1) % a.shape.length);
  const [left, right] = [await gram(b, rank, job), await gram(permuted(a, rankLast), rank, job)];
  let squares = 0;
  for (let i = 0; i < rank; i++)
    for (let j = 0; j <= i; j++) squares += (i === j ? 1 : 2) * left[i * rank + j] * right[i * rank + j];
  return Math.abs(scale) * Math.sqrt(Math.max(squares, 0));
}

/** The lower half of FᵀF, for a factor whose values come `rank` to a row. */
async function gram(factor: Tensor, rank: number, job: Job): Promise<Float64Array> {
  const sums = new Float64Array(rank * rank);
  for await (const { values } of new RowReader(factor).blocks()) {
    for (let row = 0; row < values.length; row += rank)
      for (let i = 0; i < rank; i++)
        for (let j = 0; j <= i; j++) sums[i * rank + j] += values[row + i] * values[row + j];
    await job.step();
  }
  return sums;
}

async function distance(before: Tensor, after: Tensor, job: Job): Promise<number> {
  const readers = [new TileReader(before), new TileReader(after)];
  const [height, columns] = [volume(before.shape.slice(0, -1)), before.shape.at(-1) ?? 1];
  const step = Math.ceil(TILE_VALUES / columns);
  let squares = 0;
  for (let row = 0; row < height && columns > 0; row += step) {
    const tile = { row, rows: Math.min(step, height - row), column: 0, columns };
    const [from, to] = [await readers[0].numbers(tile), await readers[1].numbers(tile)];
    for (let i = 0; i < from.length; i++) squares += (to[i] - from[i]) ** 2;
    await job.step();
  }
  return Math.sqrt(squares);
}
