import { decoderFor } from '../../codecs/numpy/decoder';
import { checkedRead } from '../../codecs/checksum';
import { readZip, type ZipContents } from '../../containers/zip/read';
import { rowMajorStrides, volume, wholeBox } from '../../core/model/box';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { hasMagic } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Region } from '../../core/model/file-layout';
import type { Slice, SliceData, Tensor } from '../../core/model/tensor';
import { baseName } from '../../core/io/paths';
import { counted } from '../../core/text/humanize';
import { cutShort, opaqueTensor, unreadableSlice } from '../../core/tensor/plain-slice';
import { error, toProblem, warning, type Problem } from '../../core/model/problem';
import { singleFile, type Candidate } from '../format';
import { explainDescr, parseDescr, type ElementType } from '../../codecs/numpy/dtypes';
import { readNpyHeader, type NpyHeader } from './header';

const EXTENSION = /\.npy$/i;

export async function find(matches: ByteSource[]): Promise<Candidate[]> {
  return matches.map((match) =>
    singleFile(match, async (source) => (hasMagic(await readUpTo(source, 0, 2), 'PK') ? openNpz : openNpy)(source)),
  );
}

async function openNpy(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const header = await readNpyHeader(source, path);
  const tensor = toTensor(baseName(path).replace(EXTENSION, ''), source, header, (type) =>
    fileSlice(source, header, type),
  );
  const regions: Region[] = [{ kind: 'header', label: 'header', offset: 0, length: header.dataStart }];
  const extra = size - header.dataStart - tensor.slices[0].bytes;
  const message = `${path} has ${counted(extra, 'byte')} after its array. If several arrays were saved to it, only the first is shown.`;
  const problems = extra > 0 ? [warning('unsupported', message, { file: path })] : [];
  return { files: [{ path, size, role: 'array', rest: 'unused', regions }], tensors: [tensor], metadata: {}, problems };
}

/** The zip's directory has no types or shapes, so listing takes a small read of each member. */
async function openNpz(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const { members, directory } = await readZip(source);
  checkLimit('tensors', members.length, path);
  const tensors: Tensor[] = [];
  const problems: Problem[] = [];
  const regions: Region[] = [{ kind: 'header', label: 'zip directory', ...directory }];
  for (const member of members) {
    const { name, offset, storedSize } = member;
    if (!EXTENSION.test(name) || baseName(name).startsWith('._')) {
      regions.push({ kind: 'unused', label: name, offset, length: storedSize });
      continue;
    }
    const subject = `"${name}" in ${path}`;
    try {
      const contents = await member.open();
      const header = await readNpyHeader(contents.source, subject);
      const slice = (type: ElementType): Slice => memberSlice(contents, member.compressed, header, type);
      tensors.push(toTensor(name.replace(EXTENSION, ''), contents.source, header, slice));
    } catch (thrown) {
      problems.push(toProblem(thrown, subject));
      regions.push({ kind: 'damage', label: name, offset, length: storedSize });
    }
  }
  return { files: [{ path, size, role: 'archive', rest: 'header', regions }], tensors, metadata: {}, problems };
}

function toTensor(name: string, source: ByteSource, header: NpyHeader, slice: (type: ElementType) => Slice): Tensor {
  const { descr, shape, dataStart } = header;
  const file = source.path;
  const type = parseDescr(descr);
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
  if (dataStart + bytes > source.size) {
    const why = error('corrupt', `${file} is damaged: an array is shorter than its shape says.`, { file });
    return unreadableSlice(wholeBox(shape), file, range.length, why);
  }
  const data: SliceData = {
    ...(compressed ? range : { offset: range.offset + dataStart, length: bytes }),
    strides: stridesOf(header),
    checked: true,
    read: checkedRead(source, decoderFor(type, dataStart), volume(shape), checksum),
  };
  return { ...wholeBox(shape), file, offset: data.offset, bytes: data.length, open: async () => data };
}
