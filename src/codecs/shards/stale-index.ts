// A model that is saved again in other shards, or whose shards are renamed, often keeps its old index.
import type { ByteSource } from '../../core/io/byte-source';
import { baseName, looseName, withoutCopyMark } from '../../core/io/paths';
import type { Checkpoint } from '../../core/model/checkpoint';
import { isBadData, warning } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { ShardSet } from './merge';
import { isProblem } from './shard';

type Open = (shard: ByteSource) => Promise<Checkpoint>;

/** The name of the checkpoint that an index is for: `model.safetensors`. */
export function indexedName(path: string): string {
  return withoutCopyMark(path).replace(/\.index\b[^/]*$/i, '');
}

export function namesOnlyAbsentShards({ shards }: ShardSet): boolean {
  return shards.every(({ file }) => isProblem(file) && file.code === 'missing-file');
}

/**
 * The set that has taken the place of an index's own, among the others of its folder: a whole one of the same name, or
 * else those that between them hold exactly its tensors.
 */
export async function successorOf(stale: ShardSet, others: ShardSet[], open: Open): Promise<ShardSet | undefined> {
  const whole = others.filter(({ shards }) => shards.every(({ file }) => !isProblem(file)));
  const namesake = whole.find(({ name }) => looseName(name) === looseName(indexedName(stale.name)));
  const shards = namesake?.shards ?? (await holdersOf(stale, whole, open));
  if (!shards) return undefined;
  const names = (set: ShardSet['shards']): string =>
    listed(
      set.map(({ path }) => baseName(path)),
      3,
    );
  const message = `${stale.name} is out of date: it names ${names(stale.shards)}, none of which is here. The tensors are read from ${names(shards)} instead. A library that follows the index will fail, so write a new one or remove it.`;
  const problems = [warning('index-mismatch', message, { file: stale.name })];
  return { name: namesake?.name ?? stale.name, index: stale.index, shards, metadata: {}, problems };
}

async function holdersOf(stale: ShardSet, sets: ShardSet[], open: Open): Promise<ShardSet['shards'] | undefined> {
  const listedNames = new Set(stale.shards.flatMap(({ names = [] }) => names));
  const unheld = new Set(listedNames);
  const holders: ShardSet['shards'] = [];
  for (const shard of sets.flatMap(({ shards }) => shards)) {
    const names = isProblem(shard.file) ? [] : await namesIn(open, shard.file);
    if (names.length === 0 || !names.every((name) => listedNames.has(name))) continue;
    // Two files with the same tensor are two models, and there is no telling which the index meant.
    if (!names.every((name) => unheld.delete(name))) return undefined;
    holders.push(shard);
  }
  return unheld.size === 0 && holders.length > 0 ? holders : undefined;
}

/** A file that does not open says so as a checkpoint of its own. */
async function namesIn(open: Open, file: ByteSource): Promise<string[]> {
  try {
    return (await open(file)).tensors.map(({ name }) => name);
  } catch (thrown) {
    if (isBadData(thrown)) return [];
    throw thrown;
  }
}
