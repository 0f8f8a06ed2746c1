// Finds each parameter's pieces in the ranks' vectors.
import { isProblem } from '../../../codecs/shards/shard';
import { sumOf } from '../../../core/collections';
import { roundUp } from '../../../core/io/bytes';
import { volume, type Shape } from '../../../core/model/box';
import { error, fail, type Problem } from '../../../core/model/problem';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { bytesOfView, numericBytes, toNumbers, type Elements } from '../../../core/tensor/elements';
import { opaqueTensor } from '../../../core/tensor/plain-slice';
import { grouped } from '../../../core/text/humanize';
import { sliceOf } from '../save/zipped';
import { FlatVector, type Run } from './flat';
import type { ModelState, OptimizerState, Parameter } from './states';

/** By rank. */
type Optimizers = (OptimizerState | Problem)[];

/** Stages 1 and 2 pad a group until every rank has an even number of values. */
const ALIGNMENT = 2;

function countOf(parameters: Parameter[]): number {
  return sumOf(parameters, ([, shape]) => volume(shape));
}

function mismatch(file: string, held: number, needed: number, model: ModelState): never {
  const message = `${file} has ${grouped(held)} values where the shapes in ${model.archive.file} need ${grouped(needed)}. The files may be from different saves.`;
  return fail('index-mismatch', message, { file });
}

function runsOf({ archive, vectors }: OptimizerState): Run[] {
  return vectors.map((view) => ({ archive, view, length: view.shape[0] }));
}

/** Stages 1 and 2: a group is its ranks' vectors end to end. */
export function cutByGroup(model: ModelState, optimizers: Optimizers): Tensor[] {
  return model.groups.flatMap((group, index) => {
    const total = countOf(group);
    const partitionSize = roundUp(total, ALIGNMENT * optimizers.length) / optimizers.length;
    const runs = optimizers.map((state): Run => {
      if (isProblem(state)) return { fault: state, length: partitionSize };
      if (state.vectors.length === model.groups.length) return runsOf(state)[index];
      const { file } = state.archive;
      const message = `${file} and ${model.archive.file} differ in their number of parameter groups. They may be from different saves.`;
      return fail('index-mismatch', message, { file });
    });
    // Only padding may be left out, so every rank's values have one place, whichever others are missing.
    for (const [rank, run] of runs.entries()) {
      const needed = Math.max(0, Math.min(partitionSize, total - rank * partitionSize));
      if ('archive' in run && (run.length < needed || run.length > partitionSize))
        mismatch(run.archive.file, run.length, needed, model);
    }
    const vector = new FlatVector(runs);
    let offset = 0;
    return group.map(([name, shape]): Tensor => {
      const slices = vector.slices(offset, volume(shape), shape);
      offset += volume(shape);
      return { name, dtype: 'float32', shape, slices };
    });
  });
}

function partitionSizeOf(shape: Shape, ranks: number): number {
  return Math.ceil(volume(shape) / ranks);
}

/** Every rank has an equal partition of the tensor at `offset`, of which the last may be padding. */
function slicesAcrossRanks(vectors: FlatVector[], offset: number, shape: Shape): Slice[] {
  const partitionSize = partitionSizeOf(shape, vectors.length);
  return vectors.flatMap((vector, rank) =>
    vector.slices(offset, Math.min(partitionSize, volume(shape) - rank * partitionSize), shape, rank * partitionSize),
  );
}

/** Stage 3. A rank's vectors need not end where the groups do. */
export function cutByParameter(model: ModelState, optimizers: Optimizers): Tensor[] {
  const parameters = model.groups.flat();
  const length = sumOf(parameters, ([, shape]) => partitionSizeOf(shape, optimizers.length));
  const vectors = optimizers.map((state) => {
    if (isProblem(state)) return new FlatVector([{ fault: state, length }]);
    const vector = new FlatVector(runsOf(state));
    return vector.length === length ? vector : mismatch(state.archive.file, vector.length, length, model);
  });
  let offset = 0;
  return parameters.map(([name, shape]): Tensor => {
    const slices = slicesAcrossRanks(vectors, offset, shape);
    offset += partitionSizeOf(shape, optimizers.length);
    return { name, dtype: 'float32', shape, slices };
  });
}

/** These are in the model files: whole in the only one, or in stage 3 a partition in each rank's. */
export function frozenTensors(model: ModelState, ranks: (ModelState | Problem)[]): Tensor[] {
  return model.frozen.map(([name, shape]): Tensor => {
    const own = model.fragments.get(name);
    const lacks = (file: string): Problem =>
      error('index-mismatch', `${file} lacks the values of a frozen parameter.`, { file });
    if (!own) return opaqueTensor(name, 'unknown', shape, 0, lacks(model.archive.file));
    const { dtype } = own;
    if (ranks.length === 1 && own.shape.length !== 1 && volume(own.shape) === volume(shape)) {
      return { name, dtype, shape: own.shape, slices: [sliceOf(model.archive, 'data', own)] };
    }
    const length = partitionSizeOf(shape, ranks.length);
    const vectors = ranks.map((state) => {
      if (isProblem(state)) return new FlatVector([{ fault: state, length }]);
      const { archive } = state;
      const view = state.fragments.get(name);
      const fits = view?.dtype === dtype && view.shape.length === 1 && view.shape[0] === length;
      return new FlatVector([fits ? { archive, view, length } : { fault: lacks(archive.file), length }]);
    });
    return { name, dtype, shape, slices: slicesAcrossRanks(vectors, 0, shape) };
  });
}

/** A float of 16 bits as the float32 that holds it exactly, so that the whole model has one type. */
export function widened(tensor: Tensor): Tensor {
  const { dtype } = tensor;
  if (dtype !== 'float16' && dtype !== 'bfloat16') return tensor;
  async function* widen(runs: AsyncIterable<Elements>): AsyncGenerator<Elements> {
    for await (const run of runs) yield bytesOfView(toNumbers(dtype, numericBytes(run)));
  }
  const slices = tensor.slices.map((slice): Slice => ({
    ...slice,
    async open() {
      const data = await slice.open();
      return { ...data, read: (start, end) => widen(data.read(start, end)) };
    },
  }));
  return { ...tensor, dtype: 'float32', slices };
}
