// The tensors of a set of shards, from those of each.
import { groupBy, sumOf } from '../../../../core/collections';
import { baseName } from '../../../../core/io/paths';
import { sameShape, volume } from '../../../../core/model/box';
import type { RecordReader } from '../../../../core/model/records';
import { typeName, type Tensor } from '../../../../core/model/tensor';
import { sageMaker } from './sagemaker';

/** What cannot be joined is named after its shard. */
export function joinShardTensors(tensors: Tensor[][], shards: RecordReader[]): Tensor[] {
  const filled = shards.map((shard) => shard.summary()).filter(({ count }) => count > 0);
  const hasRows = filled.every(({ payload }) => payload === sageMaker.name);
  return [...groupBy(tensors.flat(), ({ name }) => name).values()].flatMap((alike) => {
    const joined = hasRows ? alike.length === filled.length && stacked(alike) : assembled(alike);
    return joined || alike.map((one) => ({ ...one, name: `${one.name} (${baseName(one.slices[0].file)})` }));
  });
}

function agree(parts: Tensor[], fromAxis: number): boolean {
  const [first] = parts;
  return parts.every(
    (one) => typeName(one) === typeName(first) && sameShape(one.shape.slice(fromAxis), first.shape.slice(fromAxis)),
  );
}

/** SageMaker's have a row for each record. */
function stacked(parts: Tensor[]): Tensor | undefined {
  if (!agree(parts, 1)) return undefined;
  let rows = 0;
  const slices = parts.map(({ shape, slices: [slice] }) => ({
    ...slice,
    start: slice.start.with(0, (rows += shape[0]) - shape[0]),
  }));
  return { ...parts[0], shape: parts[0].shape.with(0, rows), slices };
}

/** The boxes of a tensor that was cut can lie in several shards. */
function assembled(parts: Tensor[]): Tensor | undefined {
  if (parts.length === 1) return parts[0];
  const slices = parts.flatMap((one) => one.slices);
  const fits = agree(parts, 0) && sumOf(slices, ({ size }) => volume(size)) <= volume(parts[0].shape);
  return fits ? { ...parts[0], slices } : undefined;
}
