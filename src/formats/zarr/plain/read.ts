// A Zarr store that is a folder.
import { groupBy } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { error, fail, ProblemError } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { readArrays } from '../arrays';
import { foldersAbove, ZARR_JSON } from '../probe';
import { arrayFiles, folderStore, nameOfFolder } from '../store';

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
  const absence = own.every(({ path }) => ZARR_JSON.test(path)) ? error('missing-file', message) : undefined;
  const { tensors, attributes, problems } = await readArrays(folderStore(root, own, files), {
    nameOf: (path) => path || ownName,
    absence,
  });
  if (tensors.length === 0 && problems.length > 0) throw new ProblemError(problems[0], problems.slice(1));
  if (tensors.length === 0)
    fail('missing-file', `${first} belongs to a Zarr store, but none of its arrays is here. Open the whole folder.`);
  return {
    files: own.map(({ path, size }) =>
      ZARR_JSON.test(path)
        ? { path, size, role: 'header', rest: 'header' }
        : { path, size, role: 'chunk', rest: 'tensor' },
    ),
    tensors,
    metadata: { ...attributes.get(''), ...Object.fromEntries([...attributes].filter(([path]) => path !== '')) },
    problems,
  };
}
