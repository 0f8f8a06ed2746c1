// The tensors of a set of shards, from those of each.
import { groupBy, sumOf } from '../../../../core/collections';
import { baseName } from '../../../../core/io/paths';
import { sameShape, volume } from '../../../../core/model/box';
import { typeName, type Tensor } from '../../../../core/model/tensor';
import { joined } from '../../../../core/tensor/strided-view';
import type { RecordFile } from '../record-file';
import { sageMaker } from './sagemaker';

/** What cannot be joined is named after its shard. */
export function joinShardTensors(tensors: Tensor[][], shards: RecordFile[]): Tensor[] {
  const filled = shards.filter((shard) => shard.summary().count > 0);
  // SageMaker's tensors have a row for each record.
  const hasRows = filled.every(({ kind }) => kind === sageMaker);
  return [...groupBy(tensors.flat(), ({ name }) => name).values()].flatMap((alike) => {
    const whole = hasRows ? alike.length === filled.length && agree(alike, 1) && joined(alike, 0) : assembled(alike);
    return whole || alike.map((one) => ({ ...one, name: `${one.name} (${baseName(one.slices[0].file)})` }));
  });
}

function agree(parts: Tensor[], fromAxis: number): boolean {
  const [first] = parts;
  return parts.every(
    (one) => typeName(one) === typeName(first) && sameShape(one.shape.slice(fromAxis), first.shape.slice(fromAxis)),
  );
}

/** The boxes of a tensor that was cut can lie in several shards. */
function assembled(parts: Tensor[]): Tensor | undefined {
  if (parts.length === 1) return parts[0];
  const slices = parts.flatMap((one) => one.slices);
  const fits = agree(parts, 0) && sumOf(slices, ({ size }) => volume(size)) <= volume(parts[0].shape);
  return fits ? { ...parts[0], slices } : undefined;
}
