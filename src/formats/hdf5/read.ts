// HDF5 files, alone or as Keras and Transformers save them: in a zip, beside a config, or as shards.
import { isZip } from '../../containers/zip/probe';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { baseName, folderOf } from '../../core/io/paths';
import { brokenFile, singleFile, type Candidate } from '../format';
import { findArchive } from './keras/archive';
import { kerasCheckpoint, SIDE_FILES, type SideFiles } from './keras/checkpoint';
import { findShards } from './keras/shards';
import { INDEX_NAME } from './names';
import { findSuperblock } from './structures/file';
import { readContents } from './walk';

export { python } from './python';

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
