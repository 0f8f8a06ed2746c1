import { checkedValues } from '../../../codecs/checksum';
import { walkFields, WIRE, type Field } from '../../../codecs/protobuf/read';
import { isFixedWidth, repeatedFieldDecoder } from '../../../codecs/protobuf/repeated-field';
import { findEntry, type SsTable } from '../../../codecs/sstable/read';
import { Window } from '../../../codecs/window';
import { volume, type Box } from '../../../core/model/box';
import type { ByteRange } from '../../../core/io/byte-source';
import { bytesOf, type DType } from '../../../core/model/dtype';
import type { Slice, SliceData } from '../../../core/model/tensor';
import { plainDecoder, type Decoder } from '../../../core/tensor/plain-slice';
import { fail, ProblemError } from '../../../core/model/problem';

/** Field numbers on the way from a record to its values: `SavedTensorSlices.data`, then `SavedSlice.data`. */
const PATH_TO_VALUES = [2, 3];

export interface SliceRecord {
  table: SsTable;
  key: Uint8Array;
  dtype: DType;
  valueField: number;
}

/** The index gives a slice's block. The record in it is looked for only when its values are wanted. */
export function tableSlice(record: SliceRecord, box: Box): Slice {
  const { table, key, dtype } = record;
  const block = table.index.at(table.blockFor(key));
  // Marks of where varints lie are worth keeping between reads. The block is not: it may be held in memory.
  let decode: Decoder | undefined;
  let located: ByteRange | undefined;
  const count = volume(box.size);

  const open = async (): Promise<SliceData> => {
    const { path } = table.source;
    const found = block && (await table.block(table.blockFor(key)));
    if (found?.checksum.sound === false) throw new ProblemError(found.checksum.mismatch());
    const entry = found && findEntry(found, key);
    if (!entry) fail('corrupt', `${path} is damaged: it lists a slice but has no record for it.`, { file: path });
    if (!decode || !located) {
      const values = await locateValues(record, new Window(found.contents, 512), entry, count);
      decode = values.decode;
      located = found.compressed
        ? found.stored
        : { offset: found.stored.offset + values.offset, length: values.length };
    }
    return { ...located, ...checkedValues(found.contents, decode, count, found.checksum) };
  };
  const bytes = dtype === 'string' ? (block?.length ?? 0) : count * bytesOf(dtype);
  return { ...box, file: table.source.path, offset: block?.offset ?? 0, bytes, open };
}

async function locateValues(
  { table, dtype, valueField }: SliceRecord,
  window: Window,
  record: ByteRange,
  count: number,
): Promise<ByteRange & { decode: Decoder }> {
  const subject = `A slice's record in ${table.source.path}`;
  const firstField = async (message: ByteRange, number: number): Promise<Field | undefined> => {
    for await (const field of walkFields(window, message, subject)) if (field.number === number) return field;
    return undefined;
  };
  let message = record;
  for (const number of PATH_TO_VALUES)
    message = (await firstField(message, number)) ?? { offset: message.offset, length: 0 };

  const run = await firstField(message, valueField);
  const isOnlyRun = run?.wire === WIRE.delimited && run.offset + run.length === message.offset + message.length;
  const { offset, length } = isOnlyRun && dtype !== 'string' ? run : message;
  return isOnlyRun && isFixedWidth(dtype) && length === count * bytesOf(dtype)
    ? { offset, length, decode: plainDecoder(dtype, offset) }
    : { offset, length, decode: repeatedFieldDecoder({ message, number: valueField, dtype, count, subject }) };
}
