// TensorFlow's V1 checkpoints: one table, or shards that are each a complete table.
// https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/util/saved_tensor_slice.proto
import { trainingFolderOf } from '../folder';
import { sameShape, shapeText } from '../../../core/model/box';
import type { ByteSource } from '../../../core/io/byte-source';
import { groupBy, indices } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import { checkLimit } from '../../../core/model/limits';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { Tensor } from '../../../core/model/tensor';
import { baseName, withoutCopyMark } from '../../../core/io/paths';
import { unreadableSlice } from '../../../core/tensor/plain-slice';
import { error, ProblemError, toProblem, type Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { readShard } from './shard';

export { python } from './python';

/** Only the file names say how many shards there are. */
const SHARD_NAME = /^(.*)-(\d{5,})-of-(\d{5,})$/is;

interface ShardSet {
  prefix: string;
  /** Absent for a file that is not named as a shard. */
  count?: number;
}

function setOf({ path }: ByteSource): ShardSet {
  const match = SHARD_NAME.exec(withoutCopyMark(path));
  return match && Number(match[2]) < Number(match[3])
    ? { prefix: match[1], count: Number(match[3]) }
    : { prefix: path };
}

export function shardName(prefix: string, index: number, count: number): string {
  return `${prefix}-${String(index).padStart(5, '0')}-of-${String(count).padStart(5, '0')}`;
}

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found: Candidate[] = [];
  const keyOf = ({ prefix, count }: ShardSet): string => (count ? files.keyOf(shardName(prefix, 0, count)) : prefix);
  for (const roots of groupBy(matches, (source) => keyOf(setOf(source))).values()) {
    const set = setOf(roots[0]);
    const { current, saveOrder, parts, problems } = await trainingFolderOf(set.prefix, files);
    found.push({ name: set.prefix, roots, parts, current, saveOrder, open: () => open(set, files, problems) });
  }
  return found;
}

async function open({ prefix, count }: ShardSet, files: FileFinder, problems: Problem[]): Promise<Checkpoint> {
  checkLimit('shards', count ?? 1, prefix);
  const paths = count === undefined ? [prefix] : indices(count).map((index) => shardName(prefix, index, count));
  const checkpoint: Checkpoint = { files: [], tensors: [], metadata: {}, problems: [...problems] };
  const tensors = new Map<string, Tensor>();
  let opened = 0;
  for (const [index, path] of paths.entries()) {
    const source = files.find(path);
    if (!source) {
      checkpoint.problems.push(files.whyAbsent(path, baseName(prefix)));
      continue;
    }
    const file = { path: source.path, size: source.size, role: count ? `shard ${index + 1} of ${count}` : 'table' };
    try {
      const shard = await readShard(source);
      for (const tensor of shard.tensors) merge(tensors, tensor, source.path);
      if (shard.versions) checkpoint.metadata.versions = shard.versions;
      checkpoint.files.push({ ...file, rest: 'header', regions: shard.regions });
      checkpoint.problems.push(...shard.problems);
      opened++;
    } catch (thrown) {
      checkpoint.files.push({ ...file, rest: 'damage' });
      checkpoint.problems.unshift(toProblem(thrown, source.path));
    }
  }
  if (opened === 0) throw new ProblemError(checkpoint.problems[0]);
  return { ...checkpoint, tensors: [...tensors.values()] };
}

function merge(tensors: Map<string, Tensor>, tensor: Tensor, file: string): void {
  const known = tensors.get(tensor.name);
  if (!known) tensors.set(tensor.name, tensor);
  else if (known.dtype === tensor.dtype && sameShape(known.shape, tensor.shape)) {
    for (const slice of tensor.slices) known.slices.push(slice);
  } else {
    const describe = ({ dtype, shape }: Tensor): string => `${dtype} ${shapeText(shape)}`;
    const message = `${file} has ${describe(tensor)} where an earlier shard has ${describe(known)}. The shards may be from different runs.`;
    const fault = error('corrupt', message, { file });
    known.slices = known.slices.map((slice) => unreadableSlice(slice, slice.file, slice.bytes, fault));
  }
}
