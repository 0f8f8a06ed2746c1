// lamp's TensorList: a JSON descriptor that points into one or more blobs. https://github.com/pityka/lamp
import { damagedSlice } from '../../codecs/damage';
import { rawSlice } from '../../codecs/raw-slice';
import { isProblem } from '../../codecs/shards/shard';
import { unclaimedInDataFiles } from '../../codecs/unclaimed';
import { parseJson } from '../../codecs/text/json';
import { mentions, readTextFile } from '../../codecs/text/text-file';
import { checkedShape, wholeBox } from '../../core/model/box';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { hasMagic } from '../../core/io/bytes';
import type { FileFinder } from '../../core/io/file-set';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { CheckpointFile, Region } from '../../core/model/file-layout';
import type { Role, Slice, Tensor } from '../../core/model/tensor';
import { baseName, folderOf, resolvePath } from '../../core/io/paths';
import { grouped } from '../../core/text/humanize';
import { opaqueTensor, unreadableSlice } from '../../core/tensor/plain-slice';
import { ProblemError, warning, type Problem } from '../../core/model/problem';
import { brokenFile, singleFile, type Candidate } from '../format';
import { quoted, type PythonLoader } from '../python-loader';
import { parseDescriptor, type Descriptor, type TensorEntry, type TensorList } from './descriptor';
import { LAMP_DTYPES } from './dtypes';
import { learningCurves } from './learning-curve';
import { LAMP_STREAM_MAGIC } from './probe';
import { openStream } from './stream';

/** By `location`: the blob, or why it is not there. */
type Blobs = Map<string, ByteSource | Problem>;

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const source of matches) {
    if (hasMagic(await readUpTo(source, 0, 6), LAMP_STREAM_MAGIC)) found.push(singleFile(source, openStream));
    else if (await mentions(source, '"byteOffset"')) found.push(...(await findInJson(source, files)));
  }
  return found;
}

async function findInJson(source: ByteSource, files: FileFinder): Promise<Candidate[]> {
  let descriptor: Descriptor;
  try {
    descriptor = parseDescriptor(parseJson(await readTextFile(source), source.path), source.path);
  } catch (thrown) {
    return [brokenFile(source, thrown)];
  }
  const { lists, problems } = descriptor;
  if (lists.length === 0) return problems.slice(0, 1).map((problem) => brokenFile(source, new ProblemError(problem)));
  const locations = new Set(lists.flatMap((list) => [list, ...list.tensors]).flatMap(({ location }) => location ?? []));
  const blobs: Blobs = new Map([...locations].map((location) => [location, findBlob(location, source, files)]));
  const parts = [...new Set(blobs.values())].flatMap((blob) => (isProblem(blob) ? [] : blob));
  return [{ name: source.path, roots: [source], parts, open: () => open(source, descriptor, blobs, parts) }];
}

/** A location may be a path on another machine, so the blob is also looked for beside the descriptor. */
function findBlob(location: string, descriptor: ByteSource, files: FileFinder): ByteSource | Problem {
  const beside = folderOf(descriptor.path) + baseName(location);
  const given = resolvePath(descriptor.path, location) ?? beside;
  for (const path of [given, beside]) {
    const blob = files.find(path);
    if (blob && blob !== descriptor) return blob;
    const why = files.whyAbsent(path, descriptor.path);
    if (why.code === 'ambiguous-file') return why;
  }
  return files.whyAbsent(given, descriptor.path);
}

async function open(
  source: ByteSource,
  { lists, metadata, problems }: Descriptor,
  blobs: Blobs,
  parts: ByteSource[],
): Promise<Checkpoint> {
  const tensors = lists.flatMap((list) =>
    list.tensors.map((entry, index) => ({ ...toTensor(list, entry, index, blobs, source.path), role: roleIn(list) })),
  );
  const blobFiles = parts.map((blob): CheckpointFile => {
    const own = lists.filter(({ location }) => location !== undefined && blobs.get(location) === blob);
    const rest = own.length > 0 ? 'unused' : 'padding';
    return { path: blob.path, size: blob.size, role: 'blob', rest, regions: own.map(paddedRegion) };
  });
  // lamp pads each tensor to 8 bytes, and its first schema went to the start of the next page.
  const options = {
    alignment: 4096,
    alwaysPads: true,
    paddingIn: (blob: ByteSource): Region[] => blobFiles[parts.indexOf(blob)].regions ?? [],
    cause: `${source.path} may be from another save, or share the blob with another descriptor.`,
  };
  const unclaimed = problems.length > 0 ? [] : await unclaimedInDataFiles(parts, tensors, options);
  return {
    files: [{ path: source.path, size: source.size, role: 'descriptor', rest: 'header' }, ...blobFiles],
    tensors,
    metadata,
    curves: learningCurves(metadata),
    problems: [...problems, ...lists.flatMap((list) => missingPadding(list, blobs)), ...unclaimed],
  };
}

/** A training state has a list for its optimizer, beside the model's. */
function roleIn({ path }: TensorList): Role | undefined {
  return path.at(-1) === 'optimizer' ? 'optimizer' : undefined;
}

/** Whatever the tensors leave free in their list's range is padding. */
function paddedRegion({ byteOffset = 0, byteLength = 0 }: TensorList): Region {
  return { kind: 'padding', label: 'padding', offset: byteOffset, length: byteLength };
}

function missingPadding({ location, tensors, byteOffset = 0, byteLength = 0 }: TensorList, blobs: Blobs): Problem[] {
  const blob = location === undefined ? undefined : blobs.get(location);
  if (!blob || isProblem(blob) || byteOffset + byteLength <= blob.size) return [];
  if (tensors.some((entry) => byteOffset + entry.byteOffset + entry.byteLength > blob.size)) return [];
  const message = `${blob.path} has every value, but is shorter than the ${grouped(byteOffset + byteLength)} bytes that its list declares, so lamp will refuse it.`;
  return [warning('truncated', message, { file: blob.path })];
}

function toTensor(list: TensorList, entry: TensorEntry, index: number, blobs: Blobs, file: string): Tensor {
  const name = [...list.path, entry.name ?? index].join('/');
  const shape = checkedShape(entry.dims, `Tensor "${name}" of ${file}`);
  const dtype = LAMP_DTYPES.get(entry.dataType);
  if (!dtype) {
    const why = warning('unsupported', `${file} uses dataType ${entry.dataType}, which is not decoded.`, { file });
    return opaqueTensor(name, `dataType ${entry.dataType}`, shape, entry.byteLength, why);
  }
  const { byteOffset, byteLength: length } = entry;
  const blob = blobs.get(list.location ?? entry.location ?? '');
  const slice = (): Slice => {
    if (!blob) return damagedSlice(file, shape, length, 'it does not say where its tensors are');
    if (byteOffset + length > (list.byteLength ?? Infinity))
      return damagedSlice(file, shape, length, 'a tensor lies outside its list');
    if (isProblem(blob)) return unreadableSlice(wholeBox(shape), blob.file ?? file, length, blob);
    return rawSlice(blob, { offset: (list.byteOffset ?? 0) + byteOffset, length }, dtype, shape, file);
  };
  return { name, dtype, shape, slices: [slice()] };
}

export const python: PythonLoader = async ({ dtype, shape, slices: [slice] }) => {
  if (slice.fault) return undefined;
  const [type, imports] = dtype === 'bfloat16' ? ['ml_dtypes.bfloat16', 'import ml_dtypes\n'] : [quoted(dtype), ''];
  return `# lamp is a Scala library. Its tensors are plain arrays, which NumPy reads.
${imports}import numpy as np

shape = [${shape.join(', ')}]
tensor = np.fromfile(${quoted(slice.file)}, ${type}, int(np.prod(shape)), offset=${(await slice.open()).offset}).reshape(shape)`;
};
