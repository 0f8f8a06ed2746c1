import { unclaimedInDataFiles } from '../../../codecs/unclaimed';
import { Message } from '../../../codecs/protobuf/read';
import { boxOf, readExtents, readShape, readVersions, sliceKey, tensorName, TF_DTYPES } from '../protos';
import { fitsIn, sameShape, wholeBox } from '../../../core/model/box';
import type { ByteSource } from '../../../core/io/byte-source';
import { indices } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import { checkLimit } from '../../../core/model/limits';
import type { Checkpoint, Unchecked } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import type { Metadata } from '../../../core/model/metadata';
import type { Tensor } from '../../../core/model/tensor';
import { baseName } from '../../../core/io/paths';
import { opaqueTensor, unreadableSlice } from '../../../core/tensor/plain-slice';
import { error, fail, warning } from '../../../core/model/problem';
import { readIndex, type BundleIndex, type IndexRecord } from './bundle-index';
import { withDisplayNames } from './display-name';
import { ENTRY, entrySlice, type DataFiles, type Shard } from './entry';
import { dataName } from './names';
import { withGraphRoles } from './object-graph';

const HEADER = { shards: 1, endianness: 2, versions: 3 };
const DATA_FILES = { alignment: 4096, cause: 'The file may be from another save than its index.' };
const OPAQUE_TYPES = new Map([
  [20, 'resource'],
  [21, 'variant'],
]);

export async function openBundle(source: ByteSource, prefix: string, files: FileFinder): Promise<Checkpoint> {
  const { path, size } = source;
  const index = await readIndex(source);
  const { header } = index;
  const [count, endianness] = [header.int(HEADER.shards), header.int(HEADER.endianness)];
  checkLimit('shards', count, path);
  if (count < 0 || (endianness !== 0 && endianness !== 1)) {
    fail('corrupt', `${path} is damaged: its header has an impossible shard count or byte order.`, { file: path });
  }
  const metadata: Metadata = { num_shards: count, endianness: endianness ? 'big' : 'little' };
  if (header.has(HEADER.versions)) metadata.versions = readVersions(header.message(HEADER.versions), path);

  const shards = indices(count).map((number): Shard => {
    const name = dataName(prefix, number, count);
    const found = files.find(name);
    return found ? { source: found } : { path: name, fault: files.whyAbsent(name, baseName(prefix)) };
  });
  const data: DataFiles = { index: path, shards, bigEndian: endianness === 1 };
  const dataFiles = shards.flatMap((shard, number): CheckpointFile[] => {
    const role = count > 1 ? `data ${number + 1} of ${count}` : 'data';
    return 'source' in shard ? [{ path: shard.source.path, size: shard.source.size, role, rest: 'unused' }] : [];
  });
  let slices = 0;
  const tensors = index.tensors.map((record) => {
    const tensor = tensorOf(record, index, data);
    checkLimit('slices', (slices += tensor.slices.length), path);
    return tensor;
  });
  const present = shards.flatMap((shard) => ('source' in shard ? shard.source : []));
  const unclaimed = index.problems.length > 0 ? [] : await unclaimedInDataFiles(present, tensors, DATA_FILES);
  return {
    files: [{ path, size, role: 'index', rest: 'header', regions: index.regions }, ...dataFiles],
    tensors: withDisplayNames(await withGraphRoles(tensors, path)),
    metadata,
    unchecked: tensors.some(({ dtype }) => dtype === 'opaque') ? [uncheckedIn(path)] : [],
    problems: [...index.problems, ...shards.flatMap((shard) => ('fault' in shard ? [shard.fault] : [])), ...unclaimed],
  };
}

function uncheckedIn(index: string): Unchecked {
  const reason = `The checksums that ${index} has for tensors that only TensorFlow can decode are not checked.`;
  return { name: 'checksums', reason };
}

function tensorOf({ key, value }: IndexRecord, index: BundleIndex, data: DataFiles): Tensor {
  const file = data.index;
  const name = tensorName(key);
  const subject = `Tensor "${name}" of ${file}`;
  const entry = new Message(value, subject);
  const shape = readShape(entry.message(ENTRY.shape), subject);
  const type = entry.int(ENTRY.dtype);
  const dtype = TF_DTYPES.get(type);
  if (!dtype) {
    const typeName = OPAQUE_TYPES.get(type) ?? `DataType ${type}`;
    const message = `${file} has ${typeName} tensors, which only TensorFlow can decode. They are listed without values.`;
    const bytes = Math.max(0, entry.int(ENTRY.size));
    return opaqueTensor(name, typeName, shape, bytes, warning('unsupported', message, { file }));
  }
  if (!entry.has(ENTRY.slices))
    return { name, dtype, shape, slices: [entrySlice(entry, dtype, wholeBox(shape), data)] };

  const slices = entry.messages(ENTRY.slices, 'slices').map((listed) => {
    const extents = readExtents(listed);
    const box = boxOf(extents, shape);
    if (!fitsIn(box, shape)) fail('corrupt', `${subject} has a slice that lies outside its shape.`, { file });
    const stored = index.slice(sliceKey(key, extents));
    const own = stored && new Message(stored, subject);
    if (own?.int(ENTRY.dtype) === type && sameShape(readShape(own.message(ENTRY.shape), subject), box.size)) {
      return entrySlice(own, dtype, box, data);
    }
    const fault = error('corrupt', `${file} is damaged: it lists a slice but has no matching entry for it.`, { file });
    return unreadableSlice(box, file, 0, fault);
  });
  return { name, dtype, shape, slices };
}
