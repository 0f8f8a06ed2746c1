// TensorFlow's V2 checkpoints, or tensor bundles: a table that indexes raw data files.
// https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/protobuf/tensor_bundle.proto
import { findEntry, SsTable } from '../../../codecs/sstable/read';
import { trainingFolderOf } from '../folder';
import { FIRST_TAGS, mayBeTable } from '../probe';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { groupBy } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import { ProblemError } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { openBundle } from './bundle';
import { lackedByData, lackedByGraph } from './companions';
import { DATA_NAME, INDEX_NAME, META_NAME, prefixOf, SAVED_MODEL_NAME } from './names';

export { python } from './python';

const VARIABLES = /(?<=^|\/)variables\/variables$/i;

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const members of groupBy(matches, ({ path }) => files.keyOf(prefixOf(path))).values()) {
    const data = members.filter(({ path }) => DATA_NAME.test(path));
    const graphs = members.filter(({ path }) => META_NAME.test(path) || SAVED_MODEL_NAME.test(path));
    const indexes: ByteSource[] = [];
    for (const source of members) {
      if (!data.includes(source) && !graphs.includes(source) && (await isIndex(source))) indexes.push(source);
    }
    // Beside data files, what has the index's name is the index, however damaged it is.
    const named = data.length > 0 ? files.find(`${prefixOf(data[0].path)}.index`) : undefined;
    if (named && indexes.length === 0) indexes.push(named);

    for (const index of indexes) found.push(await bundleOf(index, data, files));
    if (indexes.length === 0) found.push(...(await withoutIndex(data, graphs, files)));
  }
  return found;
}

/** A table whose first block is compressed could be of either version, until that is inflated. */
async function isIndex(source: ByteSource): Promise<boolean> {
  try {
    const table = await SsTable.open(source);
    const block = table.index.length > 0 ? await table.block(0) : undefined;
    const header = block && findEntry(block, new Uint8Array(0));
    if (header && block.checksum.valid !== false) {
      return (await readUpTo(block.contents, header.offset, 1))[0] === FIRST_TAGS.v2;
    }
  } catch (thrown) {
    if (!(thrown instanceof ProblemError)) throw thrown;
  }
  // Opening it will say what the damage is.
  return INDEX_NAME.test(source.path) || mayBeTable('v2', await readUpTo(source, 0, 32), new Uint8Array(0));
}

async function bundleOf(index: ByteSource, data: ByteSource[], files: FileFinder): Promise<Candidate> {
  const name = prefixOf(index.path);
  const { current, saveOrder, parts, problems } = await trainingFolderOf(name, files);
  const savedModel = VARIABLES.test(name) ? files.find(name.replace(VARIABLES, 'saved_model.pb')) : undefined;
  return {
    name,
    roots: [index],
    parts: [...data, ...parts, ...(savedModel ? [savedModel] : [])],
    current,
    saveOrder,
    async open() {
      const bundle = await openBundle(index, name, files);
      return { ...bundle, problems: [...bundle.problems, ...problems] };
    },
  };
}

/** Such files have nothing to show, but they can say which others to add. */
async function withoutIndex(data: ByteSource[], graphs: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const roots = data.length > 0 ? data : graphs;
  if (roots.length === 0) return [];
  const lacked = data.length > 0 ? lackedByData(data[0], files) : await lackedByGraph(graphs[0], files);
  if (lacked.length === 0) return [];
  const open = (): Promise<never> => Promise.reject(new ProblemError(lacked[0], lacked.slice(1)));
  const parts = data.length > 0 ? graphs : [];
  return [{ name: prefixOf(roots[0].path), roots, parts, onlyIfAlone: data.length === 0, open }];
}
