// Weights in several HDF5 files, with an index. Its keys are groups or variables, and so are not the datasets' names.
import { failDamaged } from '../../../codecs/damage';
import { mergeShards } from '../../../codecs/shards/merge';
import { findShard, sourcesOf, type Shard } from '../../../codecs/shards/shard';
import { isJsonObject, parsePythonJson } from '../../../codecs/text/json';
import { readTextFile } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { checkLimit } from '../../../core/model/limits';
import { fail, type Problem } from '../../../core/model/problem';
import { compareNames } from '../../../core/text/natural-order';
import type { Candidate } from '../../format';
import { INDEX_NAME } from '../names';
import { findSuperblock, isDamage } from '../structures/file';
import { readContents, type Hdf5Contents } from '../walk';
import { kerasCheckpoint, type SideFiles } from './checkpoint';

const SHARD_ENDING = /^(_\d{5}\.weights|-\d{5}-of-\d{5})\.h5$/;

/** Undefined for JSON of another kind. A damaged index still has the `others` that are named as its shards. */
export async function findShards(
  index: ByteSource,
  others: ByteSource[],
  files: FileFinder,
  sides: SideFiles,
): Promise<Candidate | undefined> {
  const problems: Problem[] = [];
  const paths = await shardPaths(index).catch((thrown: unknown) => {
    const stem = index.path.replace(INDEX_NAME, '');
    const alike = others.filter(({ path }) => path.startsWith(stem) && SHARD_ENDING.test(path.slice(stem.length)));
    if (!isDamage(thrown) || alike.length === 0) throw thrown;
    const message = `${thrown.message} Its shards were found by their names, so some may be missing.`;
    problems.push({ ...thrown.problem, message });
    return alike.map(({ path }) => path);
  });
  if (!paths) return undefined;
  const shards = paths.map((path) => findShard(files, path, index.path));
  return {
    name: index.path,
    roots: [index],
    parts: [...sourcesOf(shards), ...sides.values()],
    open: async () => kerasCheckpoint(await readShards(index, shards, problems), sides),
  };
}

async function shardPaths(index: ByteSource): Promise<string[] | undefined> {
  const file = index.path;
  const json = parsePythonJson(await readTextFile(index), file);
  if (!isJsonObject(json) || !isJsonObject(json.weight_map)) return undefined;
  const names = [...new Set(Object.values(json.weight_map).flat())];
  if (!names.every((name) => typeof name === 'string'))
    return failDamaged(file, "its weight_map has what is no file's name");
  checkLimit('shards', names.length, file);
  return names.sort(compareNames).map((name) => folderOf(file) + baseName(name));
}

async function readShards(index: ByteSource, shards: Shard[], problems: Problem[]): Promise<Hdf5Contents> {
  const parts = new Map<Shard['file'], Hdf5Contents>();
  const open = async (source: ByteSource): Promise<Checkpoint> => {
    const file = source.path;
    const base =
      (await findSuperblock(source)) ??
      fail('corrupt', `${file} is not an HDF5 file, as ${index.path} says it is. Download it again.`, { file });
    const contents = await readContents(source, base);
    parts.set(source, contents);
    return { ...contents, metadata: {} };
  };
  const merged = await mergeShards({ name: index.path, index, shards, metadata: {}, problems }, open);
  const ordered = shards.flatMap(({ file }) => parts.get(file) ?? []);
  const attributes: Hdf5Contents['attributes'] = new Map();
  for (const [path, own] of ordered.flatMap((part) => [...part.attributes]))
    attributes.set(path, { ...own, ...attributes.get(path) });
  return { ...merged, attributes, links: new Map(ordered.flatMap(({ links }) => [...links])) };
}
