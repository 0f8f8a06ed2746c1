// Payloads that are each a one-tensor safetensors file. A tensor that is too large for a record is cut into boxes, and
// each box's `__metadata__` says where it belongs: {"full_shape": "[600000,512]", "start": "[262112,0]"}.
import * as v from 'valibot';
import { unlessMalformed } from '../../../../codecs/damage';
import { entryTensor, parseHeader, type Header } from '../../../safetensors-header';
import { checkedShape, fitsIn, sameShape, shapeText, type Shape } from '../../../../core/model/box';
import { readUpTo, type ByteSource } from '../../../../core/io/byte-source';
import { hasMagic, uint32At } from '../../../../core/io/bytes';
import { limit } from '../../../../core/model/limits';
import { typeName, type Slice, type Tensor } from '../../../../core/model/tensor';
import { counted, grouped } from '../../../../core/text/humanize';
import { error, warning, type Problem } from '../../../../core/model/problem';
import type { RecordReader } from '../../../../core/model/records';
import { HEADER_BYTES } from '../framing';
import type { PayloadKind, Survey } from './payload-kind';

/** The most that a header may take, with the length before it. */
export const MAX_HEAD_BYTES = 2 ** 16;
const LENGTH_BYTES = 8;
/** The upper half of the length, and the start of the JSON. */
const HEADER_START = '\0\0\0\0{"';

const ShapeText = v.pipe(v.string(), v.parseJson(), v.array(v.pipe(v.number(), v.safeInteger(), v.minValue(0))));
const Cut = v.object({ full_shape: ShapeText, start: ShapeText });

export function cutMetadata(shape: Shape, start: Shape): Record<keyof v.InferInput<typeof Cut>, string> {
  return { full_shape: JSON.stringify(shape), start: JSON.stringify(start) };
}

interface TensorRecord {
  number: number;
  header: Header;
  /** Set if the record has only a box of its tensor. */
  cut?: { shape: Shape; start: Shape };
}

/** The header's JSON, if the head has all of it. */
function jsonIn(head: Uint8Array): Uint8Array | undefined {
  const end = LENGTH_BYTES + uint32At(head, 0);
  return hasMagic(head, HEADER_START, 4) && end <= head.length ? head.subarray(LENGTH_BYTES, end) : undefined;
}

/** Undefined if the payload does not begin with a valid header. */
function readRecord(head: Uint8Array, number: number): TensorRecord | undefined {
  const json = jsonIn(head);
  return unlessMalformed(() => {
    const header = json && parseHeader(json, 'A record');
    if (!header || !('full_shape' in header.metadata)) return header && { number, header };
    const { output: cut, success } = v.safeParse(Cut, header.metadata);
    const fits =
      success && header.entries.every(({ shape }) => fitsIn({ start: cut.start, size: shape }, cut.full_shape));
    return fits
      ? { number, header, cut: { shape: checkedShape(cut.full_shape, 'A record'), start: cut.start } }
      : undefined;
  });
}

/** The record's tensor, with the one slice that the record has. */
function tensorOf({ number, header, cut }: TensorRecord, records: RecordReader): Tensor {
  const { offset, length } = records.place(number);
  let payload: ByteSource | undefined;
  const source: ByteSource = {
    path: records.file,
    size: length,
    async *stream(start, count) {
      yield* (payload ??= await records.payload(number)).stream(start, count);
    },
  };
  const tensor = entryTensor(source, header.dataStart, header.entries[0]);
  const [inner] = tensor.slices;
  const slice: Slice = {
    ...inner,
    start: cut?.start ?? inner.start,
    offset: offset + HEADER_BYTES + inner.offset,
    async open() {
      const [{ parts }] = await records.rows(number, number + 1);
      return { ...(await inner.open()), offset: slice.offset, interleaved: parts !== 1 };
    },
  };
  return { ...tensor, shape: cut?.shape ?? tensor.shape, slices: [slice] };
}

/** Joins the boxes of cut tensors. A name that comes again in any other way, as in a data set, gets its record's number. */
function joinTensors(found: TensorRecord[], records: RecordReader): Tensor[] {
  const tensors: Tensor[] = [];
  const first = new Map<string, { tensor: Tensor; isCut: boolean }>();
  for (const record of found) {
    const tensor = tensorOf(record, records);
    const known = first.get(tensor.name);
    const isAlike = known && typeName(known.tensor) === typeName(tensor) && sameShape(known.tensor.shape, tensor.shape);
    if (isAlike && known.isCut && record.cut) known.tensor.slices.push(...tensor.slices);
    else tensors.push(known ? { ...tensor, name: `${tensor.name} (record ${record.number})` } : tensor);
    if (!known) first.set(tensor.name, { tensor, isCut: record.cut !== undefined });
  }
  return tensors;
}

interface Surveyed {
  found: TensorRecord[];
  unread: { count: number; first: number };
  visited: number;
  unlisted: number;
}

function survey(file: string, saved?: unknown): Survey {
  const state = (saved ?? { found: [], unread: { count: 0, first: 0 }, visited: 0, unlisted: 0 }) as Surveyed;
  const { found, unread } = state;
  return {
    state,
    headBytes: MAX_HEAD_BYTES,
    visit(bytes, at, length) {
      const number = state.visited++;
      const record = readRecord(bytes.subarray(at, at + Math.min(length, MAX_HEAD_BYTES)), number);
      if (!record) unread.first = unread.count++ === 0 ? number : unread.first;
      else if (record.header.entries.length === 1 && found.length < limit('tensors')) found.push(record);
      else state.unlisted++;
    },
    finish(records) {
      const problems: Problem[] = [];
      if (unread.count > 0) {
        const message = `${file} has ${counted(unread.count, 'record')} without a valid safetensors header, first record ${grouped(unread.first)}. Any tensors in them are left out. Restore the file from a copy.`;
        problems.push(error('corrupt', message, { file }));
      }
      if (state.unlisted > 0) {
        const message = `${file} has ${counted(state.unlisted, 'record')} whose tensors are not listed, as a record must have exactly one, and at most ${grouped(limit('tensors'))} are taken. Extract such a record to open it.`;
        problems.push(warning('unsupported', message, { file }));
      }
      return { tensors: joinTensors(found, records), problems };
    },
  };
}

export const tensorRecords: PayloadKind = {
  name: 'safetensors',
  fits: ({ head, length }) => hasMagic(head, HEADER_START, 4) && LENGTH_BYTES + uint32At(head, 0) <= length,
  survey,

  async decode(payload) {
    const header = readRecord(await readUpTo(payload, 0, MAX_HEAD_BYTES), 0)?.header;
    if (!header) return undefined;
    const tensors = header.entries.map(({ name, code, shape }) => ({ name, type: code, value: shapeText(shape) }));
    const metadata = Object.entries(header.metadata).map(([name, value]) => ({
      name,
      type: 'metadata',
      value: typeof value === 'string' ? value : JSON.stringify(value),
    }));
    return { contentOffset: 0, fields: [...tensors, ...metadata] };
  },
};
