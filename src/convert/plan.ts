import { isOptimizerState } from '../models/roles';
import { sumOf } from '../core/collections';
import { kindOf, type DType } from '../core/model/dtype';
import type { Job } from '../core/io/job';
import { sharingOneFile } from '../core/io/shared-spill';
import type { OpenSpill } from '../core/io/spill';
import type { Metadata } from '../core/model/metadata';
import type { Tensor } from '../core/model/tensor';
import type { OutputPlan } from '../core/model/output';
import { byteSize } from '../core/text/humanize';
import type { Offered, OutputTensor, Writer } from '../formats/writer';
import type { Elements } from '../core/tensor/elements';
import { widerType } from '../models/recipes/cast';
import type { Recipe } from '../models/recipes/recipe';
import { noteCast, noteUncast } from './cast-notes';
import { Notes } from './notes';
import { plainBytes, toOutput } from './output-tensor';
import { axisOrders } from './permute';
import { newNames } from './rename';
import type { Changes, Replace, TensorConversion } from './request';
import { nameWithin } from './root';
import { named, type Weight } from './weight';

export interface Source {
  weights: Weight[];
  metadata: Metadata;
  build(recipe: Recipe): Tensor;
  /** A recipe's values in row-major order. */
  stream: (recipe: Recipe) => AsyncIterable<Elements>;
  /** Room for the tensors that a writer cuts across the order in which they are stored. */
  openSpill: OpenSpill;
}

type BuiltWeight = Weight & { tensor: Tensor };

export interface TensorPlan extends OutputPlan {
  /** What is written, each with the tensor that it comes from. */
  written: { source: Tensor; recipe: Recipe; output: OutputTensor }[];
}

/** Works out the output files and every loss, without reading a value. `job` is for the reading that comes later. */
export async function planTensors(
  source: Source,
  request: TensorConversion,
  replace: Replace,
  job: Job,
): Promise<TensorPlan> {
  const { writer, format, stem, changes, options } = request;
  const notes = new Notes();
  const built = source.weights.map((weight) => ({
    ...weight,
    tensor: named(source.build(weight.recipe), weight.name),
  }));
  const included = withoutDropped(built, changes, notes);
  const tensors = included.map(({ tensor }) => tensor);
  const names = await newNames(tensors, changes, replace, writer, notes);
  const orders = await axisOrders(tensors, changes, replace, notes);
  if (changes.cast) noteUncast(tensors, changes.cast, notes);

  const openSpill = sharingOneFile(source.openSpill);
  const written = included.flatMap(({ tensor, recipe, summary, nulEnded, writeAs }, index) => {
    const [name, order] = [names[index], orders.at(index)];
    const shape = order?.map((axis) => tensor.shape[axis]) ?? tensor.shape;
    const isUncast = changes.uncast?.has(tensor.name) && kindOf(tensor.dtype) === 'float';
    if (isUncast) notes.add('info', 'Not cast, as asked.', tensor.name);
    const wanted = isUncast ? writeAs : (changes.cast ?? writeAs);
    const cast = kindOf(tensor.dtype) === 'float' && wanted !== tensor.dtype ? wanted : undefined;
    const fit = fitType({ name, shape, dtype: cast ?? tensor.dtype, nulEnded }, writer, format);
    if (fit.refusal !== undefined) {
      notes.add('loss', `Left out: ${fit.refusal}.`, tensor.name);
      return [];
    }
    if (tensor.storedType)
      notes.add(
        'change',
        `${tensor.storedType} ${tensor.blocks ? 'blocks' : 'weights'} are dequantized to float32.`,
        tensor.name,
      );
    if (cast) noteCast(tensor, cast, summary, notes);
    if (fit.widening) notes.add('change', fit.widening, tensor.name);
    if (tensor.tiedTo !== undefined)
      notes.add('info', 'Tied to another tensor, and written as a copy of its own.', tensor.name);
    if (order) recipe = { kind: 'permute', order, inputs: [recipe] };
    for (const to of [...(cast ? [cast] : []), ...fit.steps]) recipe = { kind: 'cast', to, inputs: [recipe] };
    const output = toOutput(named(source.build(recipe), name), job, openSpill, source.stream.bind(undefined, recipe));
    return [{ source: tensor, recipe, output }];
  });
  if (written.length === 0) return { files: [], notes: notes.with([]), written };
  const plan = writer.plan({ stem, tensors: written.map(({ output }) => output), metadata: source.metadata, options });
  return { ...plan, notes: notes.with(plan.notes), written };
}

export function optimizerBytes(tensors: Tensor[]): number {
  return sumOf(tensors, (tensor) => (isOptimizerState(tensor) ? plainBytes(tensor) : 0));
}

export function withoutDropped(tensors: BuiltWeight[], { root, dropOptimizer }: Changes, notes: Notes): BuiltWeight[] {
  const dropped = `Optimizer state is left out, which saves ${byteSize(optimizerBytes(tensors.map(({ tensor }) => tensor)))}.`;
  if (dropOptimizer && !tensors.some(({ tensor }) => isOptimizerState(tensor)))
    notes.add('warning', 'Nothing is dropped: no tensor was recognised as optimizer state.');
  return tensors.filter(({ tensor, defect }) => {
    const { name } = tensor;
    if (nameWithin(name, root) === undefined) notes.add('change', `Left out, as not in "${root}".`, name);
    else if (dropOptimizer && isOptimizerState(tensor)) notes.add('change', dropped, name);
    else if (defect) notes.add('loss', `Left out, because ${defect}.`, name);
    else return true;
    return false;
  });
}

/** Widens a type until the writer takes it. Each step is exact. */
function fitType(
  tensor: Offered,
  writer: Writer,
  target: string,
): { steps: DType[]; widening?: string; refusal?: string } {
  const objection = (dtype: DType): string | undefined =>
    writer.holds(dtype) ? writer.refuses?.({ ...tensor, dtype }) : `${target} has no ${dtype}`;
  const wanted = tensor.dtype;
  const first = objection(wanted);
  if (first === undefined) return { steps: [] };
  const steps: DType[] = [];
  for (let dtype = widerType(wanted); dtype; dtype = widerType(dtype)) {
    steps.push(dtype);
    if (objection(dtype) === undefined)
      return { steps, widening: `${wanted} becomes ${dtype}, with every value exact: ${first}.` };
  }
  return { steps, refusal: first };
}
