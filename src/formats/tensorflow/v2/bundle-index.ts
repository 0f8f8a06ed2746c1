import { verifyChecksum } from '../../../codecs/checksum';
import { Message } from '../../../codecs/protobuf/read';
import { SsTable } from '../../../codecs/sstable/read';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import { checkLimit } from '../../../core/model/limits';
import type { Region } from '../../../core/model/file-layout';
import { fail, ProblemError, toProblem, type Problem } from '../../../core/model/problem';

export interface IndexRecord {
  key: Uint8Array;
  value: Uint8Array;
}

export interface BundleIndex {
  header: Message;
  /** Keyed by the tensor's name. */
  tensors: IndexRecord[];
  /** The entry for a slice key. */
  slice(key: Uint8Array): Uint8Array | undefined;
  regions: Region[];
  problems: Problem[];
}

/** Reads the whole index. A damaged block loses only its own entries, unless it has the header. */
export async function readIndex(source: ByteSource): Promise<BundleIndex> {
  const { path } = source;
  checkLimit('headerBytes', source.size, path);
  const table = await SsTable.open(source);
  const regions = [...table.regions];
  const problems: Problem[] = [];
  const records: IndexRecord[] = [];
  let held = 0;
  for (const [number, { offset, length }] of table.index.entries()) {
    try {
      const block = await table.block(number);
      await verifyChecksum(block.contents, block.checksum);
      if (!block.checksum.valid) throw new ProblemError(block.checksum.mismatch());
      const contents = await readBytes(block.contents, 0, block.contents.size);
      held += contents.length;
      for (const entry of block.entries) {
        records.push({ key: entry.key, value: contents.subarray(entry.offset, entry.offset + entry.length) });
        held += entry.key.length;
      }
    } catch (thrown) {
      if (number === 0) throw thrown;
      const problem = toProblem(thrown, path);
      problems.push({ ...problem, message: `${problem.message} The tensors that it lists are not shown.` });
      regions.push({ kind: 'damage', label: 'index block', offset, length });
      held += length;
    }
    checkLimit('headerBytes', held, path);
    checkLimit('tensors', records.length, path);
  }

  const header = records.shift();
  if (header?.key.length !== 0) {
    fail('not-a-checkpoint', `${path} is a LevelDB table, but has no tensor bundle header.`, { file: path });
  }
  const isSlice = ({ key }: IndexRecord): boolean => key[0] === 0;
  const slices = new Map(records.filter(isSlice).map(({ key, value }) => [key.join(), value]));
  return {
    header: new Message(header.value, `The header of ${path}`),
    tensors: records.filter((record) => !isSlice(record)),
    slice: (key) => slices.get(key.join()),
    regions,
    problems,
  };
}
