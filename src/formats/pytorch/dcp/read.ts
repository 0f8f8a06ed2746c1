// PyTorch's Distributed Checkpoint: a folder with a `.metadata` file, and data files from each rank.
import { isProblem } from '../../../codecs/shards/shard';
import { unclaimedBytes } from '../../../codecs/unclaimed';
import { isJsonObject } from '../../../codecs/text/json';
import { quoted, type PythonLoader } from '../../python-loader';
import { decodedType } from '../dtypes';
import { contentsOf } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import { isLatestIteration } from '../megatron-tracker';
import { withFlatRoles } from '../roles';
import type { ByteSource } from '../../../core/io/byte-source';
import { groupBy } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { baseName, folderOf } from '../../../core/io/paths';
import { compareNames } from '../../../core/text/natural-order';
import { quotedList, listed } from '../../../core/text/humanize';
import { fail, ProblemError, warning, type Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { toTensor } from './chunks';
import { DataFiles } from './data-files';
import { asMegatron, isMegatron, megatronParts } from './megatron';
import { readCatalog } from './metadata';
import { DATA_FILE } from './probe';
import { isRankMetadata, readRankCatalogs, type LoadedCatalog } from './ranks';
import { readValues } from './values';

const METADATA = '.metadata';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found = candidatesAmong(matches, files);
  for (const one of found) one.current = await isLatestIteration(folderOf(one.roots[0].path), files);
  return found;
}

function candidatesAmong(matches: ByteSource[], files: FileFinder): Candidate[] {
  return [...groupBy(matches, ({ path }) => files.keyOf(folderOf(path))).values()].flatMap((sources): Candidate[] => {
    const folder = folderOf(sources[0].path);
    const data = sources.filter(({ path }) => DATA_FILE.test(path));
    const recognised = sources.filter(({ path }) => !DATA_FILE.test(path));
    // One that is too damaged to be recognised is still known by its name.
    const indexes = recognised.length > 0 ? recognised : [files.find(folder + METADATA) ?? []].flat();
    const ranks = indexes.filter(isRankMetadata);
    const whole = indexes.filter((index) => !isRankMetadata(index));
    const alone = whole.length + Math.min(1, ranks.length) < 2;
    const nameOf = ({ path }: ByteSource): string => (alone && folder.slice(0, -1)) || path;
    if (indexes.length === 0) {
      return [{ name: nameOf(data[0]), roots: data, parts: [], open: () => failWithoutMetadata(folder, data, files) }];
    }
    const found = whole.map((index): Candidate => ({
      name: nameOf(index),
      roots: [index, ...data],
      parts: megatronParts(folder, files),
      open: () => openWhole(index, files),
    }));
    if (ranks.length === 0) return found;
    const [name, roots] = [nameOf(ranks[0]), [...ranks, ...data]];
    // Data files beside a `.metadata` may be of its save, and so tell nothing of these ranks.
    const given = alone ? roots : ranks;
    return [...found, { name, roots, parts: [], open: () => openRanks(given, name, files) }];
  });
}

const UNDECODED = 'The checksums of the tensors whose type is not decoded are not checked.';

async function failWithoutMetadata(folder: string, data: ByteSource[], files: FileFinder): Promise<never> {
  const file = folder + METADATA;
  const names = listed(
    data.map(({ path }) => baseName(path)),
    3,
  );
  const absence = files.whyAbsent(file, names);
  if (absence.code !== 'missing-file') throw new ProblemError(absence);
  const message =
    `${file} is missing. It has the names and shapes of the tensors in ${names}, of a PyTorch distributed checkpoint. ` +
    'It is a hidden file, which file pickers and copies often leave out, and it is written last, so an unfinished save ' +
    'has none. Drop it here, or drop the whole folder.';
  return fail('missing-file', message, { file });
}

async function openWhole(index: ByteSource, files: FileFinder): Promise<Checkpoint> {
  const catalog = await readCatalog(index);
  const stored = await open({ catalog, indexes: [index], problems: [] }, files);
  const checkpoint = isMegatron(catalog.tensors) ? await asMegatron(stored, folderOf(index.path), files) : stored;
  const data = new DataFiles(index.path, catalog.locations, files);
  const places = [...catalog.tensors.flatMap(({ chunks }) => chunks), ...catalog.values].map(({ place }) => place);
  const byFile = [...groupBy(places, (place) => data.holding(place))];
  if (byFile.some(([file]) => isProblem(file))) return checkpoint;
  for (const [file, own] of byFile)
    if (!isProblem(file)) checkpoint.problems.push(...(await unclaimedBytes(file, own)));
  return checkpoint;
}

async function openRanks(given: ByteSource[], name: string, files: FileFinder): Promise<Checkpoint> {
  const loaded = await readRankCatalogs(given, name, files);
  const reason = `${name} does not record its number of ranks. Tensors that only a later rank than these ${loaded.indexes.length} saved would not be missed.`;
  const checkpoint = await open(loaded, files);
  return { ...checkpoint, unchecked: [...(checkpoint.unchecked ?? []), { name: 'ranks', reason }] };
}

async function open({ catalog, indexes, problems: unread }: LoadedCatalog, files: FileFinder): Promise<Checkpoint> {
  const [{ path }] = indexes;
  const data = new DataFiles(path, catalog.locations, files);
  const values = await readValues(catalog.values, data);
  const { plain, tensors: unlisted } = contentsOf(new Map([...values.byName, ['saved with', catalog.about]]), path);
  const { metadata, problems } = globalsReport([...catalog.globals, ...values.globals], path);
  const dataFiles = data.present.sort((a, b) => compareNames(a.path, b.path)).map(toDataFile);
  return {
    files: [...indexes.map(toIndexFile), ...dataFiles],
    tensors: withFlatRoles(
      catalog.tensors.map((item) => toTensor(item, data, path)),
      catalog.values,
    ),
    checksums: values.checksums,
    unchecked: catalog.tensors.every(({ type }) => decodedType(type)) ? [] : [{ name: 'checksums', reason: UNDECODED }],
    metadata: { ...(isJsonObject(plain) && plain), ...metadata },
    problems: [
      ...new Set([...unread, ...data.absences, ...values.problems]),
      ...unlistedProblems(unlisted, path),
      ...problems,
    ],
  };
}

function toIndexFile({ path, size }: ByteSource): CheckpointFile {
  return { path, size, role: 'metadata', rest: 'header' };
}

function toDataFile({ path, size }: ByteSource): CheckpointFile {
  const rank = /^__(\d+)_/.exec(baseName(path))?.[1];
  return { path, size, role: rank === undefined ? 'data' : `data of rank ${rank}`, rest: 'header' };
}

function unlistedProblems(tensors: { name: string }[], file: string): Problem[] {
  if (tensors.length === 0) return [];
  const names = quotedList(tensors.map(({ name }) => name));
  return [
    warning('unsupported', `${file} has tensors inside pickled objects, which are not listed: ${names}.`, { file }),
  ];
}

export const python: PythonLoader = ({ name, shape, dtype, storedAs }, { roots }) =>
  storedAs
    ? undefined
    : `import torch
import torch.distributed.checkpoint as dcp

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
dcp.load({${quoted(name)}: tensor}, checkpoint_id=${quoted(folderOf(roots[0].path) || '.')})`;
