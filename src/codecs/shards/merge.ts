import type { ByteSource } from '../../core/io/byte-source';
import { mapConcurrently } from '../../core/io/concurrently';
import { checkLimit } from '../../core/model/limits';
import type { Checkpoint, Unchecked } from '../../core/model/checkpoint';
import type { CheckpointFile } from '../../core/model/file-layout';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { baseName } from '../../core/io/paths';
import { quotedList, counted } from '../../core/text/humanize';
import { error, warning, type Problem } from '../../core/model/problem';
import { isProblem, openShard, type Shard } from './shard';

interface IndexedShard extends Shard {
  /** The tensors that the index says it holds. */
  names?: string[];
}

export interface ShardSet {
  name: string;
  index?: ByteSource;
  shards: IndexedShard[];
  metadata: Metadata;
  problems?: Problem[];
  unchecked?: Unchecked[];
}

/** Joins shards that are each a complete checkpoint. */
export async function mergeShards(
  set: ShardSet,
  open: (shard: ByteSource) => Promise<Checkpoint>,
): Promise<Checkpoint> {
  const { index, shards } = set;
  const files: CheckpointFile[] = index ? [{ path: index.path, size: index.size, role: 'index', rest: 'header' }] : [];
  const tensors: Tensor[] = [];
  const problems = [...(set.problems ?? [])];
  const metadata = new Map(Object.entries(set.metadata));
  let count = 0;
  const parts = await mapConcurrently(shards, async (shard) => {
    const part = await openShard(shard, open);
    if ('tensors' in part) checkLimit('tensors', (count += part.tensors.length), set.name);
    return part;
  });
  for (const [number, shard] of shards.entries()) {
    const { file } = shard;
    const role = `shard ${number + 1} of ${shards.length}`;
    const part = parts[number];
    if (isProblem(part)) {
      problems.push(withLostNames(part, shard));
      if (!isProblem(file)) files.push({ path: file.path, size: file.size, role, rest: 'damage' });
      continue;
    }
    files.push(...part.files.map((own) => ({ ...own, role })));
    for (const tensor of part.tensors) tensors.push(tensor);
    for (const problem of [...part.problems, ...disagreements(set.name, shard, part.tensors)]) problems.push(problem);
    addMetadata(metadata, part.metadata, baseName(isProblem(file) ? shard.path : file.path));
  }
  const checksums = parts.flatMap((part) => ('tensors' in part && part.checksums) || []);
  const unchecked = [set, ...parts].flatMap((part) => ('unchecked' in part && part.unchecked) || []);
  return { files, tensors, metadata: Object.fromEntries(metadata), problems, checksums, unchecked };
}

function tensorList(names: string[]): string {
  return `${counted(names.length, 'tensor')}: ${quotedList(names)}`;
}

function withLostNames(problem: Problem, { names }: IndexedShard): Problem {
  return names ? { ...problem, message: `${problem.message} It holds ${tensorList(names)}.` } : problem;
}

function* disagreements(index: string, { path, names }: IndexedShard, tensors: Tensor[]): Generator<Problem> {
  if (!names) return;
  const held = new Set(tensors.map(({ name }) => name));
  const lacking = names.filter((name) => !held.delete(name));
  if (lacking.length > 0) {
    const message = `${path} lacks what ${index} puts there, ${tensorList(lacking)}. The two files may be from different saves.`;
    yield error('index-mismatch', message, { file: path });
  }
  if (held.size > 0) {
    yield warning('index-mismatch', `${path} has more than ${index} puts there, ${tensorList([...held])}.`, {
      file: path,
    });
  }
}

/** Shards mostly repeat the same values. One that differs is kept too, under its shard's name. */
function addMetadata(all: Map<string, MetadataValue>, own: Metadata, shard: string): void {
  for (const [key, value] of Object.entries(own)) {
    const differs = all.has(key) && JSON.stringify(all.get(key)) !== JSON.stringify(value);
    all.set(differs ? `${key} (${shard})` : key, value);
  }
}
