// Each file is a table: the list of its tensors under the empty key, then a record for each slice.
// Keys and entries are held as Latin-1 text, which sorts as bytes do, and takes a fifth of a small typed array's memory.
import { bytesField, intField } from '../../../codecs/protobuf/write';
import { tableBytes, tableSize, type RecordSize, type TableRecord } from '../../../codecs/sstable/write';
import { extentFields, extentsOf, shapeFields, sliceKey, TF_DTYPES } from '../protos';
import { encodeText, latin1Bytes, latin1Text } from '../../../core/io/bytes';
import { groupBy } from '../../../core/collections';
import type { DType } from '../../../core/model/dtype';
import { checkLimit } from '../../../core/model/limits';
import type { Note, OutputFile, OutputPlan } from '../../../core/model/output';
import { counted } from '../../../core/text/humanize';
import { metadataLoss } from '../../metadata-loss';
import type { OutputPart, OutputTensor, Parsed, WriteRequest } from '../../writer';
import type { OPTIONS } from './options';
import { readerNotes, reshardNotes } from './notes';
import { shardName } from './read';
import { isPlain, recordHead, sliceRecord } from './slice-record';
import { naturalBytes, partition, spread, withinLimit } from './slicing';
import { VALUE_FIELDS } from './value-fields';

/** TensorFlow's `kTensorSliceMaxRank`. Restoring a tensor of more dimensions aborts the process. */
const MAX_DIMENSIONS = 8;
const CHECKPOINT_VERSION = 1;
const DATA_TYPES = new Map([...TF_DTYPES].map(([code, dtype]) => [dtype, code]));

export function holds(dtype: DType): boolean {
  return dtype in VALUE_FIELDS;
}

export function refuses({ shape }: Pick<OutputTensor, 'shape'>): string | undefined {
  return shape.length > MAX_DIMENSIONS
    ? `TensorFlow cannot restore more than ${MAX_DIMENSIONS} dimensions from a V1 checkpoint`
    : undefined;
}

export function plan({ stem, tensors, metadata, options }: WriteRequest<Parsed<typeof OPTIONS>>): OutputPlan {
  const reshard = { slices: options.slices ?? 1, axis: options.axis ?? 0 };
  const count = options.files ?? 1;
  checkLimit('shards', Math.max(reshard.slices, count), 'Resharding');
  const oversized: string[] = [];
  const whole: OutputTensor[] = [];
  const slices = tensors.flatMap((tensor) => {
    const asked = partition(tensor, reshard);
    if (asked.length === 1) whole.push(tensor);
    const boxes = asked.flatMap((box) => withinLimit(tensor, box));
    if (boxes.length > asked.length) oversized.push(tensor.name);
    return tensor.cut(boxes);
  });
  const prefix = `${stem}.ckpt`;
  const { versions: _, ...lost } = metadata;
  const notes: Note[] = metadataLoss(lost, 'a TensorFlow V1 checkpoint');
  notes.push(...reshardNotes(tensors, whole, reshard));
  if (oversized.length > 0) {
    notes.push({ kind: 'change', message: 'Cut into slices, as a slice must stay under 2 GiB.', tensors: oversized });
  }
  if (slices.length > tensors.length) {
    const message =
      'Read sliced tensors with tf.raw_ops.Restore or a Saver: tf.train.load_checkpoint cannot join them.';
    notes.push({ kind: 'info', message });
  }
  notes.push(...readerNotes(stem, tensors));
  if (count > 1) {
    const pattern = shardName(prefix, 0, count).replace(/\d+(?=-of-\d+$)/, '?????');
    notes.push({ kind: 'info', message: `TensorFlow opens the files by the pattern ${pattern}.` });
  }
  const nameOf = (index: number): string => (count > 1 ? shardName(prefix, index, count) : prefix);
  const files = spread(slices, count);
  const empty = files.filter(({ length }) => length === 0).length;
  if (empty > 0 && slices.length > 0)
    notes.push({
      kind: 'warning',
      message: `There are fewer slices than files, so ${counted(empty, 'file')} will be empty.`,
    });
  return { files: files.map((own, index) => tableFile(nameOf(index), own)), notes };
}

function tableFile(name: string, slices: OutputPart[]): OutputFile {
  const list = tensorList(slices);
  const first = { key: new Uint8Array(0), length: list.length, value: [list] };
  const keyOf = ({ tensor, box }: OutputPart): Uint8Array => sliceKey(tensor.name, extentsOf(box, tensor.shape));
  const sorted = slices
    .map((slice) => ({ slice, key: latin1Text(keyOf(slice)) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  function* sizes(): Generator<RecordSize> {
    yield first;
    for (const { slice, key } of sorted) {
      const length = naturalBytes(slice);
      yield { key: latin1Bytes(key), length: recordHead(slice, length).length + length };
    }
  }
  async function* records(): AsyncGenerator<TableRecord> {
    yield first;
    for (const { slice, key } of sorted) yield await sliceRecord(slice, latin1Bytes(key));
  }
  return {
    name,
    size: tableSize(sizes()),
    estimated: slices.some(({ tensor }) => !isPlain(tensor.dtype)),
    bytes: () => tableBytes(records()),
  };
}

/** Every tensor that has slices in this file, with its full shape and only those slices. */
function tensorList(slices: OutputPart[]): Uint8Array {
  const entryOf = ([{ name, shape, dtype }, own]: [OutputTensor, OutputPart[]]): string =>
    latin1Text(
      bytesField(1, [
        bytesField(1, [encodeText(name)]),
        bytesField(2, shapeFields(shape)),
        intField(3, DATA_TYPES.get(dtype) ?? 0),
        ...own.map(({ box }) => bytesField(4, extentFields(extentsOf(box, shape)))),
      ]),
    );
  const entries = Array.from(
    groupBy(slices, ({ tensor }) => tensor),
    entryOf,
  );
  return bytesField(1, [latin1Bytes(entries.join('')), bytesField(2, [intField(1, CHECKPOINT_VERSION)])]);
}
