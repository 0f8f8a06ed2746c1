// TensorStore's OCDBT as a store. All of its b-tree is read at once, and kept in columns, with no object for a key.
import { findShard, isProblem } from '../../../codecs/shards/shard';
import { entryOf } from '../../../core/collections';
import { subSource, type ByteSource } from '../../../core/io/byte-source';
import { compareBytes, decodeText, encodeText } from '../../../core/io/bytes';
import type { FileFinder } from '../../../core/io/file-set';
import { resolvePath } from '../../../core/io/paths';
import type { Region } from '../../../core/model/file-layout';
import { checkLimit } from '../../../core/model/limits';
import { error, fail, ProblemError, type Problem } from '../../../core/model/problem';
import { firstIndex } from '../../../core/search';
import { cutShort } from '../../../core/tensor/plain-slice';
import { localProblem, lostValue, type Store, type Value } from '../store';
import { readManifest, readNode, type Leaf, type NodeRef } from './ocdbt-nodes';

export class Ocdbt implements Store {
  /** Why parts of the tree could not be read. Their keys are then unknown. */
  readonly problems: Problem[] = [];
  /** The files that the tree refers to, and where they have its nodes. */
  readonly used = new Map<ByteSource, Region[]>();
  readonly #manifest: ByteSource;
  readonly #finder: FileFinder;
  /** In order. */
  readonly #leaves: Leaf[] = [];
  readonly #files = new Map<string, ByteSource | Problem>();
  #spent = 0;
  /** The key that was last listed, which is most often the next to be asked for. */
  #listed: { key: string; leaf: Leaf; at: number } | undefined;

  private constructor(manifest: ByteSource, finder: FileFinder) {
    this.#manifest = manifest;
    this.#finder = finder;
  }

  static async open(manifest: ByteSource, finder: FileFinder): Promise<Ocdbt> {
    const store = new Ocdbt(manifest, finder);
    const root = await readManifest(manifest, store.#spend);
    if (root) await store.#walk(root);
    return store;
  }

  *keys(prefix: string): Generator<string> {
    let [leafAt, at] = this.#seek(encodeText(prefix));
    for (; leafAt < this.#leaves.length; leafAt++, at = 0) {
      for (const leaf = this.#leaves[leafAt]; at < leaf.keys.length; at++) {
        const key = decodeText(leaf.keys.at(at));
        if (!key.startsWith(prefix)) return;
        this.#listed = { key, leaf, at };
        yield key;
      }
    }
  }

  get(key: string): Value | undefined {
    if (this.#listed?.key === key) return this.#value(this.#listed.leaf, this.#listed.at);
    const bytes = encodeText(key);
    const [leafAt, at] = this.#seek(bytes);
    const leaf = this.#leaves.at(leafAt);
    return leaf && compareBytes(leaf.keys.at(at), bytes) === 0 ? this.#value(leaf, at) : undefined;
  }

  nameOf(key: string): string {
    const file = this.get(key)?.file ?? this.#manifest.path;
    return key ? `${key} in ${file}` : file;
  }

  readonly #spend = (bytes: number): void => checkLimit('headerBytes', (this.#spent += bytes), this.#manifest.path);

  async #walk(ref: NodeRef): Promise<void> {
    const file = this.#file(ref.file.path);
    if (isProblem(file)) throw new ProblemError(file);
    const { offset, length } = ref;
    const node = await readNode(subSource(file, { offset, length }), ref, this.#spend);
    this.used.get(file)?.push({ kind: 'header', label: 'index', offset, length });
    if (!Array.isArray(node)) return this.#add(node);
    for (const child of node) {
      await this.#walk(child).catch((thrown: unknown) => {
        const problem = localProblem(thrown, file.path);
        if (problem.code === 'limit') throw thrown;
        this.problems.push(problem);
      });
    }
  }

  #add(leaf: Leaf): void {
    const { keys, table, inline } = leaf;
    const last = this.#leaves.at(-1)?.keys;
    for (let at = 0; at < keys.length; at++) {
      const before = at > 0 ? keys.at(at - 1) : last?.at(last.length - 1);
      if (before && compareBytes(before, keys.at(at)) >= 0)
        fail('corrupt', `The index in ${inline.path} is damaged: its keys are out of order.`, { file: inline.path });
    }
    for (const { path } of table) this.#file(path);
    if (keys.length > 0) this.#leaves.push(leaf);
  }

  /** The place of the first key that is not below this one. */
  #seek(key: Uint8Array): [leaf: number, at: number] {
    const leaves = this.#leaves;
    const reaches = ({ keys }: Leaf, at: number): boolean => compareBytes(keys.at(at), key) >= 0;
    const found = firstIndex(leaves.length, (at) => reaches(leaves[at], leaves[at].keys.length - 1));
    const leaf = leaves.at(found);
    return [found, leaf ? firstIndex(leaf.keys.length, (at) => reaches(leaf, at)) : 0];
  }

  #file(relative: string): ByteSource | Problem {
    return entryOf(this.#files, relative, () => {
      const { path: manifest } = this.#manifest;
      const path = resolvePath(manifest, relative);
      if (path === undefined)
        return error('corrupt', `${manifest} refers to ${relative}, which is outside its folder.`);
      const { file } = findShard(this.#finder, path, manifest);
      if (!isProblem(file)) entryOf(this.used, file, () => []);
      return file;
    });
  }

  #value({ lengths, files, offsets, table, inline }: Leaf, at: number): Value {
    const range = { offset: offsets[at], length: lengths[at] };
    const bytes = range.length;
    if (files[at] < 0) return { file: inline.path, bytes, open: () => subSource(inline, range) };
    const file = this.#file(table[files[at]].path);
    if (isProblem(file)) return lostValue(file.file ?? this.#manifest.path, bytes, file);
    if (range.offset + bytes > file.size) return lostValue(file.path, bytes, cutShort(file));
    return { file: file.path, offset: range.offset, bytes, open: () => subSource(file, range) };
  }
}
