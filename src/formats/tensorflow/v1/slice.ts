import { checkedValues } from '../../../codecs/checksum';
import { walkFields, WIRE, type Field } from '../../../codecs/protobuf/read';
import { isFixedWidth, repeatedFieldDecoder } from '../../../codecs/protobuf/repeated-field';
import { findEntry, type SsTable } from '../../../codecs/sstable/read';
import { Window } from '../../../codecs/window';
import { volume, type Box } from '../../../core/model/box';
import type { ByteRange } from '../../../core/io/byte-source';
import { latin1Bytes, latin1Text } from '../../../core/io/bytes';
import { bytesOf, type DType } from '../../../core/model/dtype';
import type { Slice, SliceData } from '../../../core/model/tensor';
import { plainDecoder, type Decoder } from '../../../core/tensor/plain-slice';
import { fail, ProblemError } from '../../../core/model/problem';
import { VALUE_FIELDS } from './value-fields';

/** Field numbers on the way from a record to its values: `SavedTensorSlices.data`, then `SavedSlice.data`. */
const PATH_TO_VALUES = [2, 3];

/** The decoder of a longer record is cached, as it remembers where its varints lie. */
const SHORT_RECORD_BYTES = 4096;

interface SliceRecord {
  table: SsTable;
  /** As Latin-1, since a small typed array takes 200 bytes. */
  key: string;
  dtype: DType;
  count: number;
  values?: LocatedValues;
}

type LocatedValues = ByteRange & { decode: Decoder };

/** The index gives a slice's block. The record in it is looked for only when its values are wanted. */
export function tableSlice(table: SsTable, key: Uint8Array, dtype: DType, { start, size }: Box): Slice {
  const block = table.index.at(table.blockFor(key));
  const count = volume(size);
  const bytes = dtype === 'string' ? (block?.length ?? 0) : count * bytesOf(dtype);
  const record = { table, key: latin1Text(key), dtype, count, values: undefined };
  return { start, size, file: table.source.path, offset: block?.offset ?? 0, bytes, open: openRecord.bind(record) };
}

async function openRecord(this: SliceRecord): Promise<SliceData> {
  const { table, count } = this;
  const { path } = table.source;
  const key = latin1Bytes(this.key);
  const number = table.blockFor(key);
  const block = number < table.index.length ? await table.block(number) : undefined;
  if (block?.checksum.valid === false) throw new ProblemError(block.checksum.mismatch());
  const entry = block && findEntry(block, key);
  if (!entry) fail('corrupt', `${path} is damaged: it lists a slice but has no record for it.`, { file: path });
  const values = this.values ?? (await locateValues(this, new Window(block.contents, 512), entry));
  if (entry.length > SHORT_RECORD_BYTES) this.values = values;
  const { offset, length } = block.compressed
    ? block.stored
    : { offset: block.stored.offset + values.offset, length: values.length };
  return { offset, length, ...checkedValues(block.contents, values.decode, count, block.checksum) };
}

async function locateValues(
  { table, dtype, count }: SliceRecord,
  window: Window,
  record: ByteRange,
): Promise<LocatedValues> {
  const valueField = VALUE_FIELDS[dtype] ?? 0;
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
