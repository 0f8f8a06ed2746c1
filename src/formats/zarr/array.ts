// One array of a store, as a tensor.
import { chunkedTensor, gridShape, type ChunkGrid, type StoredChunk } from '../../codecs/chunks/grid';
import { sumOf } from '../../core/collections';
import { subSource } from '../../core/io/byte-source';
import { rowMajorStrides, shapeText, volume, wholeBox, type Shape } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import { error, ProblemError, warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { opaqueTensor, unreadableSlice } from '../../core/tensor/plain-slice';
import { fillBytes } from './fill';
import type { Encoding, Header } from './header';
import type { ShardIndexes } from './shard';
import type { Store } from './store';

const INDEX = /^(0|[1-9]\d*)$/;

export interface StoredArray {
  name: string;
  header: Header;
  /** The file that has the header. */
  file: string;
  store: Store;
  /** What its keys begin with: its path and a slash, or ''. */
  prefix: string;
  shards: ShardIndexes;
  maxSlices: number;
  /** Why an absent chunk does not mean the fill value here. */
  absence?: Problem;
  /** Is called for each key below its prefix that is no chunk. */
  onStray(key: string): void;
  /** Is called if the fill value stands for some chunk. */
  onFilled: () => void;
}

export function arrayTensor(array: StoredArray): Tensor {
  const { name, header, file } = array;
  const { dtype, storedType, shape, cellShape, encoding } = header;
  if (!dtype) {
    const why = warning('unsupported', `The type ${storedType} is not decoded.`, { file });
    return opaqueTensor(name, storedType, shape, storedBytesOf(array), why);
  }
  if (typeof encoding === 'string') {
    const message = `Arrays with ${encoding} are not read. Save them again with Zarr's defaults.`;
    const slice = unreadableSlice(wholeBox(shape), file, storedBytesOf(array), error('unsupported', message, { file }));
    return { name, dtype, shape, slices: [slice] };
  }
  const fill = fillBytes(dtype, header.fill);
  const unknownFill = `Some chunks are absent, and the fill_value that stands for them is no ${dtype}.`;
  const absence = array.absence ?? (fill ? undefined : error('corrupt', unknownFill));
  const { strides, bigEndian, checked, sharding } = encoding;
  return chunkedTensor(name, {
    dtype,
    shape,
    chunkShape: sharding?.chunkShape ?? cellShape,
    shardShape: cellShape,
    strides,
    bigEndian: bigEndian && bytesOf(dtype) > 1,
    checked,
    fill,
    absence,
    onFilled: array.onFilled,
    file,
    maxSlices: array.maxSlices,
    stored: storedChunks(array),
    async find(index) {
      const chunk = await findChunk(array, encoding, index);
      if (!chunk && absence) throw new ProblemError(absence);
      return chunk;
    },
  });
}

function storedBytesOf(array: StoredArray): number {
  return sumOf(storedChunks(array), ({ bytes }) => bytes);
}

function* storedChunks(array: StoredArray): Generator<StoredChunk> {
  const { store, prefix, header } = array;
  for (const key of store.keys(prefix)) {
    const index = indexOf(key.slice(prefix.length), header);
    const value = index && store.get(key);
    if (value) yield { index, file: value.file, offset: value.offset ?? 0, bytes: value.bytes, fault: value.fault };
    else array.onStray(key);
  }
}

/** If the header gives no separator, that of the first chunk's key is used from then on. */
function indexOf(key: string, { shape, keys }: Header): Shape | undefined {
  if (shape.length === 0) return key === keyOf([], keys) ? [] : undefined;
  const separator = keys.separator ?? (key.includes('/') ? '/' : '.');
  const parts = key.split(separator);
  const index = parts.splice(keys.lead.length);
  if (parts.join() !== keys.lead.join() || index.length !== shape.length || !index.every((part) => INDEX.test(part)))
    return undefined;
  keys.separator = separator;
  return index.map(Number);
}

function keyOf(index: Shape, { lead, separator = '.' }: Header['keys']): string {
  return [...lead, ...index].join(separator) || '0';
}

async function findChunk(
  { store, prefix, header, shards }: StoredArray,
  { codecs, sharding }: Encoding,
  index: Shape,
): ReturnType<ChunkGrid['find']> {
  const counts = gridShape(header.cellShape, sharding?.chunkShape ?? header.cellShape);
  const cell = index.map((at, axis) => Math.floor(at / counts[axis]));
  const key = prefix + keyOf(cell, header.keys);
  const value = store.get(key);
  if (!value) return undefined;
  const [name, source] = [store.nameOf(key), value.open()];
  if (!sharding) return { subject: `Chunk ${name}`, source, offset: value.offset, codecs };
  const inner = index.map((at, axis) => at % counts[axis]);
  const position = rowMajorStrides(counts).reduce((sum, stride, axis) => sum + stride * inner[axis], 0);
  const range = await shards.find({ ...sharding, name, source, chunks: volume(counts) }, position);
  return (
    range && {
      subject: `Chunk ${shapeText(inner)} of shard ${name}`,
      source: subSource(source, range),
      offset: value.offset === undefined ? undefined : value.offset + range.offset,
      codecs,
    }
  );
}
