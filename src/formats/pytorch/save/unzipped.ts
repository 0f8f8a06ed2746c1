// A file of torch.save that was unpacked: a folder with `data.pkl`, and `data/` with the storages.
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { folderOf } from '../../../core/io/paths';
import { wholeBox } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { error, isAbort, warning } from '../../../core/model/problem';
import type { Slice } from '../../../core/model/tensor';
import { unreadableSlice } from '../../../core/tensor/plain-slice';
import { brokenFile, type Candidate } from '../../format';
import { isBigEndian } from '../archive';
import { contentsOf, plainPartsOf } from '../contents';
import type { View } from '../saved-tensor';
import { viewDecoder } from '../view-data';
import { tensorsOf } from './listing';

/** Any pickle may be named `data.pkl`, so one of PyTorch's other members must lie beside it. */
export async function findUnzipped(pickle: ByteSource, files: FileFinder): Promise<Candidate[]> {
  const folder = folderOf(pickle.path);
  if (!['version', 'byteorder', 'data/0'].some((name) => files.find(folder + name))) return [];
  try {
    // Only the pickle tells which files are its storages, and raw numbers can begin like any format.
    const parts = new Set<ByteSource>();
    await open(pickle, files, parts);
    const name = folder.slice(0, -1) || pickle.path;
    return [{ name, roots: [pickle], parts: [...parts], open: () => open(pickle, files, new Set()) }];
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
    return [brokenFile(pickle, thrown)];
  }
}

/** The other files that it reads are added to `parts`. */
async function open(pickle: ByteSource, files: FileFinder, parts: Set<ByteSource>): Promise<Checkpoint> {
  const { path, size } = pickle;
  const folder = folderOf(path);
  const marker = files.find(`${folder}byteorder`);
  const bigEndian = await isBigEndian(marker);
  if (marker) parts.add(marker);

  const sliceOf = (view: View): Slice => {
    const { shape, strides, storage, length } = view;
    const [box, file] = [wholeBox(shape), `${folder}data/${storage.key}`];
    const source = files.find(file);
    if (!source) return unreadableSlice(box, file, length, files.whyAbsent(file, path));
    parts.add(source);
    const message = `${source.path} is shorter than ${path} says. Unpack or copy it again.`;
    if (source.size < storage.bytes) return unreadableSlice(box, file, length, error('truncated', message, { file }));
    const offset = length === 0 ? 0 : view.offset;
    const decode = viewDecoder(view, offset, bigEndian);
    return {
      ...box,
      file: source.path,
      offset,
      bytes: length,
      open: async () => ({ offset, length, strides, checked: false, read: (start, end) => decode(source, start, end) }),
    };
  };

  const object = await unpickleFrom(pickle, path);
  const contents = contentsOf(object.value, path);
  const tensors = tensorsOf(contents, { file: path, offset: 0 }, sliceOf);
  const { metadata, problems } = plainPartsOf(object, contents, path);
  const constants = `${folder}constants.pkl may hold more tensors, which are only listed in the zipped TorchScript file.`;
  if (files.find(`${folder}constants.pkl`)) problems.push(warning('unsupported', constants, { file: path }));
  const others = Array.from(parts, (part): CheckpointFile =>
    part === marker
      ? { path: part.path, size: part.size, role: 'byte order', rest: 'header' }
      : { path: part.path, size: part.size, role: 'storage', rest: 'padding' },
  );
  return { files: [{ path, size, role: 'pickle', rest: 'header' }, ...others], tensors, metadata, problems };
}
