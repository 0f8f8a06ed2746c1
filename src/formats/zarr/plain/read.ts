// A Zarr store that is a folder.
import { DESCRS } from '../../../codecs/numpy/dtypes';
import { mentions } from '../../../codecs/text/text-file';
import { groupBy } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { foldersAbove, baseName, folderOf } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { failWith, error, fail, type Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { quoted, type PythonLoader } from '../../python-loader';
import { filledChunks, readArrays } from '../arrays';
import { ZARR_JSON } from '../probe';
import { arrayFiles, folderStore, nameOfFolder, storeFile } from '../store';

const STORE_NAME = /\.zarr\/$/i;

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const described = new Set(matches.map(({ path }) => folderOf(path)));
  const parents = new Set([...described].flatMap((folder) => foldersAbove(folder.slice(0, -1))));
  // The outermost group. Arrays that lie side by side without one are a store too.
  const rootOf = ({ path }: ByteSource): string => {
    const above = foldersAbove(path);
    const isRoot = (folder: string): boolean =>
      STORE_NAME.test(folder) || (described.has(folder) && parents.has(folder));
    return above.find(isRoot) ?? above.at(-2) ?? '';
  };
  return Array.from(groupBy(matches, rootOf), ([root, roots]): Candidate => {
    const parts = arrayFiles(roots, files);
    return {
      name: nameOfFolder(root, files),
      roots,
      parts,
      open: () => open(root, [...new Set([...roots, ...parts])], files),
    };
  });
}

async function open(root: string, own: ByteSource[], files: FileFinder): Promise<Checkpoint> {
  const ownName = baseName(nameOfFolder(root, files));
  const [{ path: first }] = own;
  // Headers alone look just like arrays that are all fill.
  const message = `${first} came without any chunks. Open the whole folder that it is in. If that has none, nothing was ever written to it.`;
  const isBare = own.every(({ path }) => ZARR_JSON.test(path));
  const absence = isBare ? error('missing-file', message) : await absenceByWriter(root, files);
  const arrays = await readArrays(folderStore(root, own, files), {
    nameOf: (path) => path || ownName,
    absence,
  });
  const { tensors, attributes, problems } = arrays;
  if (tensors.length === 0 && problems.length > 0) failWith(problems);
  if (tensors.length === 0)
    fail('missing-file', `${first} belongs to a Zarr store, but none of its arrays is here. Open the whole folder.`);
  return {
    files: own.map(storeFile),
    tensors,
    metadata: { ...attributes.get(''), ...Object.fromEntries([...attributes].filter(([path]) => path !== '')) },
    problems,
    unchecked: filledChunks(arrays, 'Zarr may leave out chunks that hold nothing else'),
  };
}

/** Megatron, and so NeMo, stores every chunk, and marks its stores with a metadata.json. */
async function absenceByWriter(root: string, files: FileFinder): Promise<Problem | undefined> {
  const marker = files.find(`${root}metadata.json`);
  if (!marker || !(await mentions(marker, '"sharded_backend"'))) return undefined;
  const message = `Some chunks of the arrays beside ${marker.path} are missing. Megatron stores every chunk, so the save or a copy of it did not finish.`;
  return error('gap', message);
}

/** The library lacks the types that TensorStore adds. */
export const python: PythonLoader = ({ name, dtype }, { roots }) => {
  if (!DESCRS.has(dtype)) return undefined;
  const headers = roots.map(({ path }) => folderOf(path));
  const own = headers.filter((folder) => `/${folder}`.endsWith(`/${name}/`)).sort((a, b) => a.length - b.length);
  return `import zarr

tensor = zarr.open_array(${quoted(own.at(0) ?? '.')}, mode="r")[...]`;
};
