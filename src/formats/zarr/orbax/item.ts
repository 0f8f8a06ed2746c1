// An item of a step: one tree of arrays, in OCDBT or as plain files.
import { isJsonObject } from '../../../codecs/text/json';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Unchecked } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import type { Metadata } from '../../../core/model/metadata';
import { error, ProblemError, warning, type Problem } from '../../../core/model/problem';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { listed } from '../../../core/text/humanize';
import { filledChunks, readArrays, readJsonObject } from '../arrays';
import { arrayFiles, folderStore, localProblem, storeFile } from '../store';
import { Ocdbt } from './ocdbt';

/** Optax's state, in a train state that may be wrapped once. */
const OPTIMIZER_STATE = /^([^.]+\.)?opt_state\./;
const PROCESS = /ocdbt\.process_(\d+)\/d\/[^/]*$/;

export interface Item {
  tensors: Tensor[];
  files: CheckpointFile[];
  /** Its strings, and what the user added. */
  metadata: Metadata;
  problems: Problem[];
  unchecked: Unchecked[];
}

/** Undefined if the file is absent, or with a problem if it cannot be read. */
export async function optionalJson(source: ByteSource | undefined, problems: Problem[]): Promise<Metadata | undefined> {
  try {
    return source && (await readJsonObject(source));
  } catch (thrown) {
    problems.push(localProblem(thrown, source?.path ?? ''));
    return undefined;
  }
}

/** `prefix` goes in front of its tensors' names. */
export async function openItem(folder: string, prefix: string, finder: FileFinder): Promise<Item> {
  const problems: Problem[] = [];
  const [treePath, manifestPath] = [`${folder}_METADATA`, `${folder}manifest.ocdbt`];
  const [treeFile, manifest] = [finder.find(treePath), finder.find(manifestPath)];
  const tree = await optionalJson(treeFile, problems);
  const plain = manifest ? [] : arrayFiles(finder.under(folder), finder);
  const expected = arraysIn(tree);
  if (!manifest && (tree?.use_ocdbt === true ? expected.length > 0 : !tree && plain.length === 0))
    throw new ProblemError(finder.whyAbsent(manifestPath, treePath), problems);
  const ocdbt = manifest && (await Ocdbt.open(manifest, finder));
  problems.push(...(ocdbt?.problems ?? []));

  const where = manifest?.path ?? treePath;
  const lacking = (why: string): Problem => error('gap', `Some chunks of the arrays of ${where} are missing. ${why}`);
  const absence =
    tree?.store_array_data_equal_to_fill_value === true
      ? lacking('Orbax stores every chunk, so the save or a copy of it did not finish.')
      : problems.length > 0 || !tree
        ? lacking('With _METADATA or the index absent or damaged, they cannot be taken for zeros.')
        : undefined;
  const store = ocdbt ?? folderStore(folder, plain, finder);
  const arrays = await readArrays(store, { nameOf: (path) => prefix + (path || 'array'), absence });
  problems.push(...arrays.problems);
  const lost = expected.filter((path) => !arrays.paths.has(path)).map((path) => `"${prefix}${path}"`);
  if (lost.length > 0)
    problems.push(error('gap', `${treePath} lists ${listed(lost)}, of which nothing is here. Open the whole folder.`));
  const aggregate = finder.under(`${folder}checkpoint`).find(({ path }) => path === `${folder}checkpoint`);
  if (aggregate) {
    const message = `Early versions of Orbax stored small arrays in ${aggregate.path}, and those are not listed here. Open that file to see them.`;
    problems.push(warning('unsupported', message));
  }

  // Where a slice is several chunks, their bytes are not told from those that no key refers to.
  const isMapped = arrays.tensors.every((tensor) => tensor.slices.every((slice) => isOneChunk(slice, tensor)));
  const strings = await optionalJson(finder.find(`${folder}_strings.json`), problems);
  const custom = tree?.custom_metadata;
  return {
    tensors: arrays.tensors.map((tensor) => withRole(withRanks(tensor), prefix)),
    files: [
      ...[manifest ?? [], treeFile ?? []].flat().map((source) => indexFile(source)),
      ...Array.from(ocdbt?.used ?? [], ([{ path, size }, regions]): CheckpointFile => ({
        path,
        size,
        role: regions.length > 0 ? 'index' : 'data',
        rest: isMapped ? 'unused' : 'tensor',
        regions,
      })),
      ...plain.map(storeFile),
    ],
    metadata: { ...strings, ...(custom ? { custom_metadata: custom } : {}) },
    problems,
    unchecked: filledChunks(arrays, `The Orbax that wrote ${treePath} left out chunks of zeros`),
  };
}

export function indexFile({ path, size }: ByteSource, role = 'index'): CheckpointFile {
  return { path, size, role, rest: 'header' };
}

/** The paths of the arrays that `_METADATA` says were saved. */
function arraysIn(tree: Metadata | undefined): string[] {
  const leaves = isJsonObject(tree?.tree_metadata) ? Object.values(tree.tree_metadata).filter(isJsonObject) : [];
  return leaves.flatMap(({ key_metadata: keys, value_metadata: value }) => {
    if (!Array.isArray(keys) || !isJsonObject(value) || value.skip_deserialize === true) return [];
    const isArray =
      value.value_type === 'jax.Array' || value.value_type === 'np.ndarray' || value.value_type === 'scalar';
    return isArray ? keys.map((part) => (isJsonObject(part) ? (part.key as string) : '')).join('.') : [];
  });
}

function isOneChunk({ size }: Slice, { chunkShape }: Tensor): boolean {
  return size.every((length, axis) => length <= (chunkShape?.[axis] ?? 0));
}

/** A data file has a random name, which says less than the process that wrote it. */
function withRanks(tensor: Tensor): Tensor {
  for (const slice of tensor.slices) {
    const [, rank] = (slice.chunks === 1 && PROCESS.exec(slice.file)) || [];
    if (rank) slice.rank = Number(rank);
  }
  return tensor;
}

/** Flax NNX keeps each array in a variable's `value`, which says nothing of what it is. */
function withRole(tensor: Tensor, prefix: string): Tensor {
  const { name } = tensor;
  if (OPTIMIZER_STATE.test(name.slice(prefix.length))) return { ...tensor, role: 'optimizer' };
  return name.endsWith('.value') ? { ...tensor, alias: name.slice(0, -'.value'.length) } : tensor;
}
