import { isProblem } from '../../../codecs/shards/shard';
import { memberOf, openView, readArchive, readPickle } from '../archive';
import { decodedType } from '../dtypes';
import { notDecoded, savedTensor, whyNoValues } from '../saved-tensor';
import { sameShape, volume, type Shape } from '../../../core/model/box';
import { memorySource, readBytes, type ByteSource } from '../../../core/io/byte-source';
import { sumOf } from '../../../core/collections';
import { bytesOf, type DType } from '../../../core/model/dtype';
import type { Slice, SliceData, Tensor } from '../../../core/model/tensor';
import { opaqueTensor, unreadableSlice } from '../../../core/tensor/plain-slice';
import { fail, ProblemError, warning } from '../../../core/model/problem';
import type { DataFiles } from './data-files';
import type { Chunk, StorageInfo, TensorItem } from './metadata';

/** The pickle of one bare tensor takes about 200. */
const MAX_PICKLE_BYTES = 16 * 1024;
/** Opening a zip jumps to its end and back, which in a small one costs more than reading all of it. */
const MAX_HELD_BYTES = 256 * 1024;

export function toTensor({ name, type, shape, chunks }: TensorItem, data: DataFiles, file: string): Tensor {
  const dtype = decodedType(type);
  if (!dtype) {
    const why = warning('unsupported', `${file} ${notDecoded(`tensors of type ${type}`)}.`, { file });
    const bytes = sumOf(chunks, ({ place }) => place.length);
    return opaqueTensor(name, type, shape, bytes, why);
  }
  const filled = chunks.filter(({ size }) => volume(size) > 0);
  return { name, dtype, shape, slices: filled.map((chunk) => toSlice(chunk, dtype, data)) };
}

function toSlice({ start, size, place, replicas }: Chunk, dtype: DType, data: DataFiles): Slice {
  const bytes = volume(size) * bytesOf(dtype);
  const source = data.holding(place);
  if (isProblem(source)) return unreadableSlice({ start, size }, source.file ?? '', bytes, source);
  let opened: SliceData | undefined;
  return {
    start,
    size,
    file: source.path,
    offset: place.offset,
    bytes: Math.min(bytes, place.length),
    replicas: replicas?.map((replica) => toSlice(replica, dtype, data)),
    open: async () =>
      place.length <= MAX_HELD_BYTES
        ? openChunk(await heldPart(source, place), place, dtype, size)
        : (opened ??= await openChunk(source, place, dtype, size)),
  };
}

/** The file, of which only this range can be read, and that from memory. */
async function heldPart(file: ByteSource, place: StorageInfo): Promise<ByteSource> {
  const held = memorySource(file.path, await readBytes(file, place.offset, place.length));
  return { path: file.path, size: file.size, stream: (offset, length) => held.stream(offset - place.offset, length) };
}

async function openChunk(source: ByteSource, place: StorageInfo, dtype: DType, size: Shape): Promise<SliceData> {
  const file = source.path;
  const archive = await readArchive(source, place);
  const saved = savedTensor((await readPickle(archive, 'data.pkl', MAX_PICKLE_BYTES)).value, file);
  if (saved?.kind === 'sparse') fail('unsupported', `${file} ${notDecoded('sparse chunks')}.`, { file });
  if (saved && saved.kind !== 'view') throw new ProblemError(whyNoValues(saved, file));
  if (saved?.quantizer) fail('unsupported', `${file} ${notDecoded('quantized chunks')}.`, { file });
  if (saved?.dtype !== dtype || !sameShape(saved.shape, size)) {
    const message = `${file} does not hold the chunks that .metadata puts there. The two may be from different saves.`;
    return fail('index-mismatch', message, { file });
  }
  const member = memberOf(archive, 'data', saved);
  if (isProblem(member)) throw new ProblemError(member);
  return openView(archive, member, saved);
}
