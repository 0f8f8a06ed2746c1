import { damagedSlice } from '../../codecs/damage';
import { trailingBytes, unclaimedBytes } from '../../codecs/unclaimed';
import { decoderFor } from '../../codecs/numpy/decoder';
import { checkedValues } from '../../codecs/checksum';
import { metadataOf } from '../../codecs/pickle/contents';
import { globalsReport } from '../../codecs/pickle/globals';
import { checkPickleCrc, otherCrcs } from '../../containers/zip/checksums';
import { readZip, type ZipContents, type ZipMember } from '../../containers/zip/read';
import { rowMajorStrides, volume, wholeBox } from '../../core/model/box';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { hasMagic } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Region } from '../../core/model/file-layout';
import type { Slice, SliceData, Tensor } from '../../core/model/tensor';
import { baseName } from '../../core/io/paths';
import { listed } from '../../core/text/humanize';
import { cutShort, opaqueTensor } from '../../core/tensor/plain-slice';
import { toProblem, warning } from '../../core/model/problem';
import { singleFile, type Candidate } from '../format';
import { parseDescr, type ElementType } from '../../codecs/numpy/dtypes';
import { quoted, type PythonLoader } from '../python-loader';
import { explainDescr, holdsObjects, readNpyHeader, type NpyHeader } from './header';
import { readObjects, type Objects } from './objects';

const EXTENSION = /\.npy$/i;
/** NumPy has no code for it. Bytes that really have no type are `|V2`, without a byte order. */
const BFLOAT16: ElementType = { dtype: 'bfloat16', width: 2, bigEndian: false, unicode: false };

export async function find(matches: ByteSource[]): Promise<Candidate[]> {
  return matches.map((match) =>
    singleFile(match, async (source) => (hasMagic(await readUpTo(source, 0, 2), 'PK') ? openNpz : openNpy)(source)),
  );
}

async function openNpy(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const name = baseName(path).replace(EXTENSION, '');
  const header = await readNpyHeader(source, path);
  const tensor = toTensor(name, source, header, (type) => fileSlice(source, header, type));
  const objects = holdsObjects(header.descr)
    ? await readObjects(source, header.dataStart, { file: path, offset: 0 }, { subject: path, prefix: '', name })
    : undefined;
  const regions: Region[] = [{ kind: 'header', label: 'header', offset: 0, length: header.dataStart }];
  const end = objects?.end ?? header.dataStart + tensor.slices[0].bytes;
  const { tensors, metadata, problems } = listing([{ tensor, objects }], path, objects ? metadataOf(objects) : {});
  problems.push(...(await trailingBytes(source, end)));
  return {
    files: [{ path, size, role: 'array', rest: objects ? 'header' : 'unused', regions }],
    tensors,
    metadata,
    problems,
  };
}

interface Stored {
  tensor: Tensor;
  objects?: Objects;
}

/** An array of objects gives way to the arrays that are in it, if there are any. */
function listing(arrays: Stored[], file: string, plain: Metadata): Omit<Checkpoint, 'files'> {
  const pickles = arrays.flatMap(({ objects }) => objects ?? []);
  const globals = globalsReport(
    pickles.flatMap((objects) => objects.globals),
    file,
  );
  const guessed = arrays.flatMap(({ tensor }) => (tensor.dtype === 'bfloat16' ? `"${tensor.name}"` : []));
  const guess = `${file} gives no type but "<V2" for ${listed(guessed, 4)}. That is how NumPy saves bfloat16, so it is read as bfloat16.`;
  return {
    tensors: arrays.flatMap(({ tensor, objects }) => (objects?.tensors.length ? objects.tensors : tensor)),
    metadata: pickles.length > 0 ? { ...plain, ...globals.metadata } : {},
    problems: [
      ...pickles.flatMap(({ problems }) => problems),
      ...globals.problems,
      ...(guessed.length > 0 ? [warning('unsupported', guess, { file })] : []),
    ],
  };
}

/** The zip's directory has no types or shapes, so listing takes a small read of each member. */
async function openNpz(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const { members, directory, extent } = await readZip(source);
  checkLimit('tensors', members.length, path);
  const arrays: Stored[] = [];
  const unread: ZipMember[] = [];
  const problems = extent ? await unclaimedBytes(source, [extent]) : [];
  const regions: Region[] = [{ kind: 'header', label: 'zip directory', ...directory }];
  for (const member of members) {
    const { name, offset, storedSize } = member;
    if (!EXTENSION.test(name) || baseName(name).startsWith('._')) {
      regions.push({ kind: 'unused', label: name, offset, length: storedSize });
      unread.push(member);
      continue;
    }
    const subject = `"${name}" in ${path}`;
    try {
      const contents = await member.open();
      const header = await readNpyHeader(contents.source, subject);
      const slice = (type: ElementType): Slice => memberSlice(contents, member.compressed, header, type);
      const tensor = toTensor(name.replace(EXTENSION, ''), contents.source, header, slice);
      if (!holdsObjects(header.descr)) {
        arrays.push({ tensor });
        if (tensor.dtype === 'opaque') unread.push(member);
        continue;
      }
      const crc = await checkPickleCrc(member, contents.source);
      const place = { file: path, offset: contents.range.offset, compressed: member.compressed, ...crc };
      const names = { subject, prefix: tensor.name, name: tensor.name };
      arrays.push({ tensor, objects: await readObjects(contents.source, header.dataStart, place, names) });
    } catch (thrown) {
      problems.push(toProblem(thrown, subject));
      regions.push({ kind: 'damage', label: name, offset, length: storedSize });
    }
  }
  const plain = arrays.flatMap(({ tensor, objects }) =>
    objects?.plain === undefined ? [] : [[tensor.name, objects.plain] as const],
  );
  const found = listing(arrays, path, Object.fromEntries(plain));
  return {
    ...found,
    files: [{ path, size, role: 'archive', rest: 'header', regions }],
    problems: [...problems, ...found.problems],
    checksums: otherCrcs(path, unread),
  };
}

function toTensor(name: string, source: ByteSource, header: NpyHeader, slice: (type: ElementType) => Slice): Tensor {
  const { descr, shape, dataStart } = header;
  const file = source.path;
  const type = descr === '<V2' ? BFLOAT16 : parseDescr(descr);
  if (type) {
    checkLimit('itemBytes', type.width, `Each element of "${name}" in ${file}`);
    return { name, dtype: type.dtype, shape, slices: [slice(type)] };
  }
  const why = warning('unsupported', `${file} has an array of ${explainDescr(descr)}.`, { file });
  return opaqueTensor(name, descr.startsWith('[') ? 'record' : descr, shape, source.size - dataStart, why);
}

function stridesOf({ fortranOrder, shape }: NpyHeader): SliceData['strides'] {
  return fortranOrder ? rowMajorStrides(shape.toReversed()).reverse() : undefined;
}

function fileSlice(source: ByteSource, header: NpyHeader, type: ElementType): Slice {
  const { shape, dataStart: offset } = header;
  const bytes = volume(shape) * type.width;
  const length = Math.min(bytes, source.size - offset);
  const decode = decoderFor(type, offset);
  const data: SliceData = {
    offset,
    length,
    strides: stridesOf(header),
    available: length < bytes ? Math.floor(length / type.width) : undefined,
    read: (start, end) => decode(source, start, end),
  };
  const fault = length < bytes ? cutShort(source) : undefined;
  return { ...wholeBox(shape), file: source.path, offset, bytes, fault, open: async () => data };
}

function memberSlice(
  { source, range, checksum }: ZipContents,
  compressed: boolean,
  header: NpyHeader,
  type: ElementType,
): Slice {
  const { shape, dataStart } = header;
  const file = source.path;
  const bytes = volume(shape) * type.width;
  if (dataStart + bytes > source.size)
    return damagedSlice(file, shape, range.length, 'an array is shorter than its shape says');
  const data: SliceData = {
    ...(compressed ? range : { offset: range.offset + dataStart, length: bytes }),
    strides: stridesOf(header),
    ...checkedValues(source, decoderFor(type, dataStart), volume(shape), checksum),
  };
  return { ...wholeBox(shape), file, offset: data.offset, bytes: data.length, open: async () => data };
}

/** Loading a pickled array would run the file's code. */
export const python: PythonLoader = ({ name, dtype, storedAs }, { roots }) => {
  if (storedAs === 'pickled') return undefined;
  const [imports, view] =
    dtype === 'bfloat16' ? ['import ml_dtypes\n', '\ntensor = tensor.view(ml_dtypes.bfloat16)'] : ['', ''];
  return `${imports}import numpy as np

saved = np.load(${quoted(roots[0].path)})
tensor = saved if isinstance(saved, np.ndarray) else saved[${quoted(name)}]${view}`;
};
