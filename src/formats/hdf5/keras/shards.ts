// Weights in several HDF5 files, with an index. Its keys are groups or variables, and so are not the datasets' names.
import { mergeShards, type Shard } from '../../../codecs/shards/merge';
import { isJsonObject, parseJson } from '../../../codecs/text/json';
import { readTextFile } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { checkLimit } from '../../../core/model/limits';
import { fail } from '../../../core/model/problem';
import { compareNames } from '../../../core/text/natural-order';
import type { Candidate } from '../../format';
import { findSuperblock } from '../structures/file';
import { readContents, type Contents } from '../walk';
import { kerasCheckpoint, type SideFiles } from './checkpoint';

/** Undefined for JSON of another kind. */
export async function findShards(
  index: ByteSource,
  files: FileFinder,
  sides: SideFiles,
): Promise<Candidate | undefined> {
  const json = parseJson(await readTextFile(index), index.path);
  if (!isJsonObject(json) || !isJsonObject(json.weight_map)) return undefined;
  const names = [...new Set(Object.values(json.weight_map).flat())];
  if (!names.every((name) => typeof name === 'string'))
    return fail('corrupt', `${index.path} is damaged: its weight_map has what is no file's name.`, {
      file: index.path,
    });
  checkLimit('shards', names.length, index.path);
  const shards = names.sort(compareNames).map((name): Shard => {
    const path = folderOf(index.path) + baseName(name);
    return { path, file: files.find(path) ?? files.whyAbsent(path, index.path) };
  });
  return {
    name: index.path,
    roots: [index],
    parts: [...shards.flatMap(({ file }) => ('stream' in file ? file : [])), ...sides.values()],
    open: async () => kerasCheckpoint(await readShards(index, shards), sides),
  };
}

async function readShards(index: ByteSource, shards: Shard[]): Promise<Contents> {
  const parts = new Map<Shard['file'], Contents>();
  const open = async (source: ByteSource): Promise<Checkpoint> => {
    const file = source.path;
    const base =
      (await findSuperblock(source)) ??
      fail('corrupt', `${file} is not an HDF5 file, as ${index.path} says it is. Download it again.`, { file });
    const contents = await readContents(source, base);
    parts.set(source, contents);
    return { ...contents, metadata: {} };
  };
  const merged = await mergeShards({ name: index.path, index, shards, metadata: {} }, open);
  const ordered = shards.flatMap(({ file }) => parts.get(file) ?? []);
  const attributes: Contents['attributes'] = new Map();
  for (const [path, own] of ordered.flatMap((part) => [...part.attributes]))
    attributes.set(path, { ...own, ...attributes.get(path) });
  return { ...merged, attributes, links: new Map(ordered.flatMap(({ links }) => [...links])) };
}
