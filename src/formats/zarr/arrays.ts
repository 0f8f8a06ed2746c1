// All the arrays of a store.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import { mapConcurrently } from '../../core/io/concurrently';
import { folderOf } from '../../core/io/paths';
import type { Unchecked } from '../../core/model/checkpoint';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { fail, warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { quotedList, grouped } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { arrayTensor } from './array';
import { parseHeader } from './header';
import { ZARR_HEADER, ZARR_JSON } from './probe';
import { ShardIndexes } from './shard';
import { localProblem, type Store } from './store';

/** The arrays share this many slices, though each may have `MIN_SLICES`. */
const SHARED_SLICES = 2 ** 18;
const MIN_SLICES = 64;

export interface Arrays {
  tensors: Tensor[];
  /** By the path of each array or group that has any. The root's is ''. */
  attributes: Map<string, Metadata>;
  /** Of the arrays whose headers are there, valid or not. */
  paths: Set<string>;
  problems: Problem[];
  /** The names of the arrays with absent chunks that are read as the fill value. */
  filled: string[];
}

interface Options {
  nameOf: (path: string) => string;
  /** Why an absent chunk does not mean the fill value here. */
  absence?: Problem;
}

export async function readJsonObject(source: ByteSource, subject = source.path): Promise<Metadata> {
  const json = parsePythonJson(await readTextFile(source), subject);
  return isJsonObject(json) ? json : fail('corrupt', `${subject} is damaged: it is not a JSON object.`);
}

/** An array whose header is damaged is left out, with a problem. */
export async function readArrays(store: Store, { nameOf, absence }: Options): Promise<Arrays> {
  const described: string[] = [];
  for (const key of store.keys('')) if (ZARR_HEADER.test(key) || /(^|\/)\.zattrs$/.test(key)) described.push(key);
  checkLimit('tensors', described.length, store.nameOf(''));
  described.sort((a, b) => compareNames(folderOf(a), folderOf(b)));
  const prefixes = new Set(described.map(folderOf));
  const maxSlices = Math.max(MIN_SLICES, Math.floor(SHARED_SLICES / prefixes.size));
  const shards = new ShardIndexes();
  const arrays: Arrays = { tensors: [], attributes: new Map(), paths: new Set(), problems: [], filled: [] };
  let slices = 0;

  const read = async (key: string): Promise<{ tensor?: Tensor; attributes?: Metadata; problem?: Problem }> => {
    const [prefix, subject, value] = [folderOf(key), store.nameOf(key), store.get(key)];
    if (!value) return {};
    if (ZARR_HEADER.test(key)) arrays.paths.add(prefix.slice(0, -1));
    const json = await readJsonObject(value.open(), subject);
    if (!ZARR_HEADER.test(key)) return { attributes: json };
    const attributes = isJsonObject(json.attributes) ? json.attributes : undefined;
    if (json.node_type === 'group') return { attributes };
    const strays = new Strays(prefix, prefixes);
    const [name, header] = [nameOf(prefix.slice(0, -1)), parseHeader(json, subject)];
    const onStray = (stray: string): void => strays.add(stray);
    const onFilled = (): void => void arrays.filled.push(name);
    const tensor = arrayTensor({
      name,
      header,
      file: value.file,
      store,
      prefix,
      shards,
      maxSlices,
      absence,
      onStray,
      onFilled,
    });
    return { tensor, attributes, problem: strays.problem(name, store) };
  };
  const results = await mapConcurrently(described, async (key) => {
    const result = await read(key).catch((thrown: unknown): Awaited<ReturnType<typeof read>> => {
      const problem = localProblem(thrown, store.nameOf(key));
      return { problem: ZARR_HEADER.test(key) ? problem : { ...problem, severity: 'warning' } };
    });
    checkLimit('slices', (slices += result.tensor?.slices.length ?? 0), store.nameOf(key));
    return result;
  });
  for (const [at, { tensor, attributes = {}, problem }] of results.entries()) {
    if (tensor) arrays.tensors.push(tensor);
    if (problem) arrays.problems.push(problem);
    if (Object.keys(attributes).length > 0) arrays.attributes.set(folderOf(described[at]).slice(0, -1), attributes);
  }
  return arrays;
}

/** `why` says why those chunks may rightly be absent. */
export function filledChunks({ filled }: Arrays, why: string): Unchecked[] {
  const names = quotedList(filled.toSorted(compareNames));
  const reason = `Some chunks of ${names} are absent, and are read as the fill value. ${why}, so a lost one cannot be told from those.`;
  return filled.length > 0 ? [{ name: 'chunks', reason }] : [];
}

/** What lies among an array's chunks and is none. It may be one under a wrong name, whose place the fill value takes. */
class Strays {
  #first: string | undefined;
  #count = 0;
  readonly #prefix: string;
  readonly #prefixes: Set<string>;

  constructor(prefix: string, prefixes: Set<string>) {
    this.#prefix = prefix;
    this.#prefixes = prefixes;
  }

  add(key: string): void {
    if (ZARR_JSON.test(key)) return;
    // An array's name may go on from another's.
    for (let folder = folderOf(key); folder !== this.#prefix; folder = folderOf(folder.slice(0, -1)))
      if (this.#prefixes.has(folder)) return;
    this.#first ??= key;
    this.#count++;
  }

  problem(name: string, store: Store): Problem | undefined {
    if (this.#first === undefined) return undefined;
    const more = this.#count > 1 ? ` So do ${grouped(this.#count - 1)} more.` : '';
    const message = `${store.nameOf(this.#first)} lies among the chunks of "${name}" but is not named as one, and is not read.${more}`;
    return warning('index-mismatch', message, { tensor: name });
  }
}
