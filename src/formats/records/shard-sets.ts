// Which record files are shards of one data set. Nothing in them says so: only their names do.
import { findShard, isProblem, sourcesOf } from '../../codecs/shards/shard';
import { groupBy, indices } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { withoutCopyMark } from '../../core/io/paths';
import type { Checkpoint } from '../../core/model/checkpoint';
import { checkLimit, limit } from '../../core/model/limits';
import { warning, type Problem } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';

/** As in `train-00001-of-00003.tfrecord`. */
const COUNTED = /^(.*?)(\d+)([-_]of[-_](\d+))((?:\.[^/]*)?)$/i;
/** As in im2rec's `train_1.rec` and `train.rec.part001`, and Spark's `part-r-00001`. */
const NUMBERED = /^(.*(?:[-_.]|part|shard))(\d+)((?:\.[a-z][a-z\d]*)*)$/i;
const MAX_NAMED = 20;

export interface ShardSet {
  /** A file's own path, or else the shards' with a `*` for the number. */
  name: string;
  /** Those that are there, in order. */
  shards: ByteSource[];
  /** Why each of the others is not. */
  absent: Problem[];
  /** The names do not say how many there are. */
  isOpenEnded?: boolean;
}

/** Each of `matches` is in one set, which may be of itself alone. */
export function shardSets(matches: ByteSource[], files: FileFinder): ShardSet[] {
  const sets: ShardSet[] = [];
  const left = new Set(matches);
  const add = (set: ShardSet | undefined): void => {
    if (set) sets.push(set);
    for (const shard of set?.shards ?? []) left.delete(shard);
  };
  for (const source of left) add(countedSet(source, files));
  const patternOf = ({ path }: ByteSource): string => withoutCopyMark(path).replace(NUMBERED, '$1*$3');
  for (const [name, alike] of groupBy(left, patternOf)) add(numberedSet(name, alike, files));
  return [...sets, ...Array.from(left, (source) => ({ name: source.path, shards: [source], absent: [] }))];
}

function countedSet(source: ByteSource, files: FileFinder): ShardSet | undefined {
  const [, stem, own, tail, total, extension] = COUNTED.exec(withoutCopyMark(source.path)) ?? [];
  const count = Number(total);
  if (!(count > 1 && Number(own) <= count && count <= limit('shards'))) return undefined;
  const isPadded = own.startsWith('0') || total.startsWith('0');
  const spelled = (number: number, digits: number): string =>
    `${stem}${String(number).padStart(digits, '0')}${tail}${extension}`;
  // Shard 10 of 12 does not show whether shard 1 is padded.
  const digits = isPadded || files.find(spelled(1, own.length)) ? own.length : 1;
  const pathOf = (number: number): string => spelled(number, own === '0' ? 1 : digits);
  if (files.find(pathOf(Number(own))) !== source) return undefined;
  // TensorFlow counts from 0, and some scripts from 1.
  const last = files.find(pathOf(count)) ? count : count - 1;
  const first = last === count && !files.find(pathOf(0)) ? 1 : 0;
  const paths = indices(last - first + 1).map((index) => pathOf(first + index));
  return setOf(`${stem}*${tail}${extension}`, paths, files);
}

/** Without a total, only files that were given are joined, and only if they count up from 0 with few gaps. */
function numberedSet(name: string, alike: ByteSource[], files: FileFinder): ShardSet | undefined {
  const numbers = alike.map(({ path }) => NUMBERED.exec(withoutCopyMark(path))?.[2] ?? '');
  const zero = numbers.find((number) => /^0+$/.test(number));
  const last = numbers.reduce((max, number) => Math.max(max, Number(number)), 0);
  if (!zero || alike.length < 2 || last >= 2 * alike.length || COUNTED.test(withoutCopyMark(alike[0].path)))
    return undefined;
  const [, stem, , extension] = NUMBERED.exec(withoutCopyMark(alike[0].path)) ?? [];
  const paths = indices(last + 1).map((number) => stem + String(number).padStart(zero.length, '0') + extension);
  const set = setOf(name, paths, files);
  return set.shards.length >= alike.length ? { ...set, isOpenEnded: true } : undefined;
}

function setOf(name: string, paths: string[], files: FileFinder): ShardSet {
  const shards = paths.map((path) => findShard(files, path, name));
  return { name, shards: sourcesOf(shards), absent: shards.map(({ file }) => file).filter(isProblem) };
}

/** What a set's names and sizes show, before any record is read. */
export function problemsOfSet({
  name,
  shards,
  absent,
  isOpenEnded,
}: ShardSet): Pick<Checkpoint, 'problems' | 'unchecked'> {
  // A shard of a set that is too large to look for must not pass for all of it.
  const [, , own, , total] = COUNTED.exec(name) ?? [];
  if (Number(own) <= Number(total)) checkLimit('shards', Number(total), `The set that ${name} belongs to`);
  const rest = absent.slice(MAX_NAMED);
  const more = rest.slice(0, 1).map((first) => ({
    ...first,
    message: `${name} lacks ${counted(rest.length, 'more shard')}, from ${first.file} on.`,
  }));
  const empty = shards
    .filter(({ size }) => size === 0)
    .map(({ path }) =>
      warning('truncated', `${path} is empty. If it should have records, copy it again.`, { file: path }),
    );
  const reason = `The names of ${name} do not say how many shards there are, so a missing last one would go unnoticed.`;
  return {
    problems: [...absent.slice(0, MAX_NAMED), ...more, ...empty],
    unchecked: isOpenEnded ? [{ name: 'ranks', reason }] : undefined,
  };
}
