// PyTorch's Distributed Checkpoint: a folder with a `.metadata` file, and data files from each rank.
import { isJsonObject } from '../../../codecs/text/json';
import { contentsOf } from '../contents';
import { globalsReport } from '../globals';
import type { ByteSource } from '../../../core/io/byte-source';
import { groupBy } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { baseName, folderOf } from '../../../core/io/paths';
import { compareNames } from '../../../core/text/natural-order';
import { listed } from '../../../core/text/humanize';
import { fail, ProblemError, warning, type Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { toTensor } from './chunks';
import { DataFiles } from './data-files';
import { readCatalog } from './metadata';
import { DATA_FILE } from './probe';
import { readValues } from './values';

const METADATA = '.metadata';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  return [...groupBy(matches, ({ path }) => files.keyOf(folderOf(path))).values()].flatMap((sources): Candidate[] => {
    const folder = folderOf(sources[0].path);
    const data = sources.filter(({ path }) => DATA_FILE.test(path));
    const recognised = sources.filter(({ path }) => !DATA_FILE.test(path));
    // One that is too damaged to be recognised is still known by its name.
    const indexes = recognised.length > 0 ? recognised : [files.find(folder + METADATA) ?? []].flat();
    const nameOf = ({ path }: ByteSource): string => (indexes.length < 2 && folder.slice(0, -1)) || path;
    if (indexes.length === 0) {
      return [{ name: nameOf(data[0]), roots: data, parts: [], open: () => lackMetadata(folder, data, files) }];
    }
    return indexes.map((index) => ({
      name: nameOf(index),
      roots: [index, ...data],
      parts: [],
      open: () => open(index, files),
    }));
  });
}

async function lackMetadata(folder: string, data: ByteSource[], files: FileFinder): Promise<never> {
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

async function open(index: ByteSource, files: FileFinder): Promise<Checkpoint> {
  const { path, size } = index;
  const catalog = await readCatalog(index);
  const data = new DataFiles(path, catalog.locations, files);
  const values = await readValues(catalog.values, data);
  const { plain, tensors: unlisted } = contentsOf(new Map([...values.byName, ['saved with', catalog.about]]), path);
  const { metadata, problems } = globalsReport([...catalog.globals, ...values.globals], path);
  const dataFiles = data.present.sort((a, b) => compareNames(a.path, b.path)).map(toDataFile);
  return {
    files: [{ path, size, role: 'metadata', rest: 'header' }, ...dataFiles],
    tensors: catalog.tensors.map((item) => toTensor(item, data, path)),
    metadata: { ...(isJsonObject(plain) && plain), ...metadata },
    problems: [...new Set([...data.absences, ...values.problems]), ...unlistedProblems(unlisted, path), ...problems],
  };
}

function toDataFile({ path, size }: ByteSource): CheckpointFile {
  const rank = /^__(\d+)_/.exec(baseName(path))?.[1];
  return { path, size, role: rank === undefined ? 'data' : `data of rank ${rank}`, rest: 'header' };
}

function unlistedProblems(tensors: { name: string }[], file: string): Problem[] {
  if (tensors.length === 0) return [];
  const names = listed(tensors.map(({ name }) => `"${name}"`));
  return [
    warning('unsupported', `${file} has tensors inside pickled objects, which are not listed: ${names}.`, { file }),
  ];
}
