// HDF5 files, alone or as Keras and Transformers save them: in a zip, beside a config, or as shards.
import { isZip } from '../../containers/zip/probe';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf } from '../../core/io/paths';
import { brokenFile, singleFile, type Candidate } from '../format';
import { quoted, type PythonLoader } from '../python-loader';
import { findArchive } from './keras/archive';
import { kerasCheckpoint, SIDE_FILES, type SideFiles } from './keras/checkpoint';
import { findShards } from './keras/shards';
import { INDEX_NAME } from './names';
import { findSuperblock } from './structures/file';
import { readContents } from './walk';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const source of matches) {
    const candidate = await candidateOf(source, matches, files).catch((thrown: unknown) => brokenFile(source, thrown));
    if (candidate) found.push({ ...candidate, secondary: true });
  }
  return found;
}

async function candidateOf(
  source: ByteSource,
  matches: ByteSource[],
  files: FileFinder,
): Promise<Candidate | undefined> {
  const sides = sideFilesOf(source, files);
  if (INDEX_NAME.test(source.path)) return findShards(source, matches, files, sides);
  if (isZip(await readUpTo(source, 0, 4))) return findArchive(source);
  const base = await findSuperblock(source);
  if (base === undefined) return undefined;
  const open = async (): ReturnType<Candidate['open']> => kerasCheckpoint(await readContents(source, base), sides);
  return { ...singleFile(source, open), parts: [...sides.values()] };
}

/** What lies beside the weights in an unpacked `.keras` file, or in a preset of KerasHub. */
function sideFilesOf({ path }: ByteSource, files: FileFinder): SideFiles {
  const sides: SideFiles = new Map();
  for (const name of /^model\.weights\.(h5|json)$/.test(baseName(path)) ? SIDE_FILES : []) {
    const source = files.find(folderOf(path) + name);
    if (source) sides.set(name, source);
  }
  return sides;
}

export const python: PythonLoader = ({ name, dtype, slices }) => {
  const file = slices.at(0)?.file;
  if (file === undefined) return undefined;
  const isZipped = /\.(keras|zip)$/i.test(file);
  const imports = [...(isZipped ? ['zipfile'] : []), 'h5py', ...(dtype === 'bfloat16' ? ['ml_dtypes'] : [])];
  const place = isZipped ? `zipfile.ZipFile(${quoted(file)}).open("model.weights.h5")` : quoted(file);
  return `${imports.map((module) => `import ${module}`).join('\n')}

with h5py.File(${place}, "r") as file:
    tensor = file[${quoted(name)}][...]${dtype === 'bfloat16' ? '.view(ml_dtypes.bfloat16)' : ''}`;
};
