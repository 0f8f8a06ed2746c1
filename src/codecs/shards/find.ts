// Hugging Face's sharding: each shard is a complete file, and an index.json maps tensor names to shards.
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { entryOf, indices } from '../../core/collections';
import { mapConcurrently } from '../../core/io/concurrently';
import type { FileFinder } from '../../core/io/file-set';
import { checkLimit, limit } from '../../core/model/limits';
import type { Checkpoint } from '../../core/model/checkpoint';
import { folderOf, withoutCopyMark } from '../../core/io/paths';
import { compareNames } from '../../core/text/natural-order';
import { fail, isAbort } from '../../core/model/problem';
import { failDamaged } from '../damage';
import { isJsonObject, objectOf, parseJson } from '../text/json';
import { mergeShards, type ShardSet } from './merge';
import { hasIndexName } from './probe';
import { findListedShard, findShard, isProblem, sourcesOf, type Shard } from './shard';
import { indexedName, namesOnlyAbsentShards, successorOf } from './stale-index';
import { looksLikeJson, mentions, readTextFile } from '../text/text-file';

const NUMBERED = /^(.*-)(\d{5,})-of-(\d{5,})(\.[^/]*)?$/i;
const HEAD_BYTES = 4096;

export interface ShardFormat {
  /** Whether a shard of this name would be of the format. It is the only evidence when all shards are missing. */
  ownsName(name: string): boolean;
  open(source: ByteSource): Promise<Checkpoint>;
}

/** As a reader's `find` returns it. */
interface ShardedCandidate {
  name: string;
  roots: ByteSource[];
  parts: ByteSource[];
  open(): Promise<Checkpoint>;
}

/**
 * Groups a format's files into checkpoints: by an index, else by numbered names, else each by itself. `matches` has the
 * format's own files and those that pass `mayBeShardIndex`. An index of another format's shards is left out.
 */
export async function findSharded(
  matches: ByteSource[],
  files: FileFinder,
  format: ShardFormat,
): Promise<ShardedCandidate[]> {
  const indexes: ByteSource[] = [];
  const own = new Set<ByteSource>();
  const areJson = await mapConcurrently(matches, isJson);
  for (const [index, source] of matches.entries()) {
    if (hasIndexName(source.path)) indexes.push(source);
    else if (!areJson[index]) own.add(source);
    else if (await mentions(source, '"weight_map"')) indexes.push(source);
  }
  const found: ShardedCandidate[] = [];
  const grouped = new Set<ByteSource>();
  const add = (set: ShardSet): void => {
    const parts = sourcesOf(set.shards);
    const roots = [...(set.index ? [set.index] : []), ...parts.filter((part) => own.has(part))];
    for (const part of parts) grouped.add(part);
    found.push({ name: set.name, roots, parts, open: () => mergeShards(set, openOwn) });
  };
  const openOwn = async (shard: ByteSource): Promise<Checkpoint> => {
    if (own.has(shard)) return format.open(shard);
    const message = `${shard.path} is not a shard of this checkpoint: it may be a Git LFS pointer or a failed download. Download it again.`;
    return fail('corrupt', message, { file: shard.path });
  };

  const stale: ShardSet[] = [];
  for (const index of indexes) {
    try {
      const set = await readIndex(index, files);
      if (!set.shards.some(({ path, file }) => (!isProblem(file) && own.has(file)) || format.ownsName(path))) continue;
      if (namesOnlyAbsentShards(set)) stale.push(set);
      else add(set);
    } catch (thrown) {
      if (isAbort(thrown)) throw thrown;
      if (!format.ownsName(indexedName(index.path))) continue;
      const open = (): never => {
        throw thrown;
      };
      found.push({ name: index.path, roots: [index], parts: [], open });
    }
  }
  for (const set of stale) {
    const beside = [...own].filter((source) => !grouped.has(source) && folderOf(source.path) === folderOf(set.name));
    add((await successorOf(set, setsAmong(beside, files), openOwn)) ?? set);
  }
  for (const source of own) {
    if (grouped.has(source)) continue;
    const set = numberedSet(source, files);
    if (set) add(set);
    else found.push({ name: source.path, roots: [source], parts: [], open: () => openAlone(source, format) });
  }
  return found;
}

/** A shard of a set that is too large to look for must not pass for a whole checkpoint. */
async function openAlone(source: ByteSource, format: ShardFormat): Promise<Checkpoint> {
  const [, , own, total] = NUMBERED.exec(withoutCopyMark(source.path)) ?? [];
  if (Number(own) <= Number(total)) checkLimit('shards', Number(total), `The set that ${source.path} belongs to`);
  return format.open(source);
}

/** The length that begins a safetensors file can read as `{"`, but text never has so many zeros after it. */
async function isJson(source: ByteSource): Promise<boolean> {
  const head = await readUpTo(source, 0, HEAD_BYTES);
  return head.subarray(4, 8).some(Boolean) && looksLikeJson(head);
}

async function readIndex(index: ByteSource, files: FileFinder): Promise<ShardSet> {
  const json = parseJson(await readTextFile(index), index.path);
  if (!isJsonObject(json) || !isJsonObject(json.weight_map)) failDamaged(index.path, 'it has no weight_map');
  const names = new Map<string, string[]>();
  for (const name in json.weight_map) {
    const location = json.weight_map[name];
    if (typeof location !== 'string') failDamaged(index.path, `it gives no file for "${name}"`);
    entryOf(names, location, () => []).push(name);
  }
  checkLimit('shards', names.size, index.path);
  const shards = [...names.keys()]
    .sort(compareNames)
    .map((location) => ({ ...findListedShard(files, index.path, location), names: names.get(location) }));
  return { name: index.path, index, shards, metadata: objectOf(json.metadata) };
}

/** Each file is in one: the set that its name implies, or else its own. */
function setsAmong(sources: ByteSource[], files: FileFinder): ShardSet[] {
  const sets: ShardSet[] = [];
  const taken = new Set<Shard['file']>();
  for (const file of sources) {
    if (taken.has(file)) continue;
    const set = numberedSet(file, files) ?? { name: file.path, shards: [{ path: file.path, file }], metadata: {} };
    for (const shard of set.shards) taken.add(shard.file);
    sets.push(set);
  }
  return sets;
}

/** The set that a name like `model-00001-of-00003.bin` implies. */
function numberedSet(source: ByteSource, files: FileFinder): ShardSet | undefined {
  const [, stem, own, total, extension = ''] = NUMBERED.exec(withoutCopyMark(source.path)) ?? [];
  const count = Number(total);
  if (!(Number(own) <= count && count <= limit('shards'))) return undefined;
  const name = stem.slice(0, -1) + extension;
  const pathOf = (number: number): string =>
    `${stem}${String(number).padStart(own.length, '0')}-of-${total}${extension}`;
  if (files.find(pathOf(Number(own))) !== source) return undefined;
  // A few sets count from 0, and those may end at the total or one short of it.
  const first = files.find(pathOf(0)) ? 0 : 1;
  const last = first === 0 && !files.find(pathOf(count)) ? count - 1 : count;
  const shards = indices(last - first + 1).map((index) => findShard(files, pathOf(first + index), name));
  const reason = `The shards of ${name} count from 0 and have no index, so it cannot be told whether there was also a ${pathOf(count)}.`;
  const unchecked: ShardSet['unchecked'] = last < count ? [{ name: 'ranks', reason }] : [];
  return shards.length > 1 ? { name, shards, metadata: {}, unchecked } : undefined;
}
