import { unclaimedBytes } from '../../../codecs/unclaimed';
import { verifyChecksum } from '../../../codecs/checksum';
import { Message } from '../../../codecs/protobuf/read';
import { findEntry, SsTable } from '../../../codecs/sstable/read';
import { boxOf, readExtents, readShape, readVersions, sliceKey, tensorName, TF_DTYPES } from '../protos';
import { fitsIn, type Shape } from '../../../core/model/box';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import { entryOf } from '../../../core/collections';
import { checkLimit } from '../../../core/model/limits';
import type { Region } from '../../../core/model/file-layout';
import type { Metadata } from '../../../core/model/metadata';
import type { Tensor } from '../../../core/model/tensor';
import { opaqueTensor } from '../../../core/tensor/plain-slice';
import { fail, ProblemError, warning, type Problem } from '../../../core/model/problem';
import { tableSlice } from './slice';
import { VALUE_FIELDS } from './value-fields';

/** One table: its tensors have their full shapes, but only the slices that are in this file. */
export interface Shard {
  tensors: Tensor[];
  versions?: Metadata;
  regions: Region[];
  problems: Problem[];
}

export async function readShard(source: ByteSource): Promise<Shard> {
  const { path } = source;
  const table = await SsTable.open(source);
  const block = table.index.length > 0 ? await table.block(0) : undefined;
  const entry = block && findEntry(block, new Uint8Array(0));
  if (!entry) fail('not-a-checkpoint', `${path} is a LevelDB table, but has no list of tensors.`, { file: path });
  checkLimit('headerBytes', entry.length, path);
  // A large block is checked when its values are scanned, but a long list has a block with none.
  if (block.entries.length === 1) await verifyChecksum(block.contents, block.checksum);
  // The list often shares its block with values. Tensors in other blocks are still worth showing if that block is bad:
  // each is found by its name and extents, and must have as many values as its shape says.
  const doubt = block.checksum.valid === false ? block.checksum.mismatch() : undefined;
  try {
    const record = new Message(
      await readBytes(block.contents, entry.offset, entry.length),
      `The tensor list of ${path}`,
    );
    const meta = record.message(1);
    let slices = 0;
    for (const item of meta.eachMessage(1)) checkLimit('slices', (slices += item.count(4)), path);
    const shared = sharedShapes();
    const list: Region = {
      kind: 'header',
      label: 'tensor list',
      offset: block.stored.offset + entry.offset,
      length: entry.length,
    };
    return {
      versions: meta.has(2) ? readVersions(meta.message(2), path) : undefined,
      tensors: Array.from(meta.eachMessage(1), (item) => readTensor(item, table, shared)),
      regions: block.compressed ? table.regions : [list, ...table.regions],
      problems: [...(doubt ? [doubt] : []), ...(await unclaimedBytes(table.source, table.claimed))],
    };
  } catch (thrown) {
    throw doubt ? new ProblemError(doubt) : thrown;
  }
}

/** Gives one array for all equal shapes, as a long list has few different ones. */
function sharedShapes(): (shape: Shape) => Shape {
  const shapes = new Map<string, Shape>();
  return (shape) => entryOf(shapes, shape.join(), () => shape);
}

function readTensor(item: Message, table: SsTable, shared: (shape: Shape) => Shape): Tensor {
  const file = table.source.path;
  const name = tensorName(item.bytes(1));
  const subject = `Tensor "${name}" of ${file}`;
  const shape = shared(readShape(item.message(2), subject));
  const dtype = TF_DTYPES.get(item.int(3));
  if (!dtype || !VALUE_FIELDS[dtype]) {
    const type = dtype ?? `DataType ${item.int(3)}`;
    return opaqueTensor(
      name,
      type,
      shape,
      0,
      warning('unsupported', `${file} has ${type} values, for which V1 has no encoding.`, { file }),
    );
  }
  const slices = item.messages(4, 'slices').map((slice) => {
    const extents = readExtents(slice);
    const box = boxOf(extents, shape);
    if (!fitsIn(box, shape)) fail('corrupt', `${subject} has a slice that lies outside its shape.`, { file });
    return tableSlice(table, sliceKey(item.bytes(1), extents), dtype, {
      start: shared(box.start),
      size: shared(box.size),
    });
  });
  return { name, dtype, shape, slices };
}
