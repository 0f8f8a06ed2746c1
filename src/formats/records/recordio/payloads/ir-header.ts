// MXNet's image records: u32 flag, f32 label, u64 id, u64 id2, then `flag` more labels, then the content.
import { Cursor } from '../../../../codecs/cursor';
import { IMAGE_HEAD_BYTES, imageTypeOf } from '../../../../codecs/image-type';
import { readUpTo, type ByteSource } from '../../../../core/io/byte-source';
import { uint32At } from '../../../../core/io/bytes';
import { labelText } from '../../../../core/text/element-text';
import { Column } from '../../column';
import { MAX_COMPARED_LABELS } from '../companions/label-table';
import { countLabel, labelCounter, type LabelCounter } from '../../label-counter';
import type { Sample } from '../../samples';
import type { PayloadKind } from './payload-kind';

export const IR_HEADER_BYTES = 24;
export const MAX_LABELS = 2 ** 20;

interface IrHeader {
  flag: number;
  labels: number[];
  id: bigint;
  id2: bigint;
  contentOffset: number;
}

/** Where the content begins, or undefined if the header does not fit in the payload. */
function contentOffset(bytes: Uint8Array, at: number, length: number): number | undefined {
  const flag = uint32At(bytes, at);
  return flag <= MAX_LABELS && IR_HEADER_BYTES + 4 * flag <= length ? IR_HEADER_BYTES + 4 * flag : undefined;
}

async function headOf(payload: ByteSource): Promise<Uint8Array | undefined> {
  const offset = contentOffset(await readUpTo(payload, 0, 4), 0, payload.size);
  return offset === undefined ? offset : readUpTo(payload, 0, offset);
}

const floatBits = new Uint32Array(1);
const float = new Float32Array(floatBits.buffer);

/** Of the header at `bytes[at]`. A `DataView` for each record would take most of a pass's time. */
function labelAt(bytes: Uint8Array, at: number, index: number): number {
  floatBits[0] = uint32At(bytes, at + (uint32At(bytes, at) === 0 ? 4 : IR_HEADER_BYTES + 4 * index));
  return float[0];
}

function labelsAt(bytes: Uint8Array, at: number, count: number): number[] {
  const labels: number[] = [];
  for (let index = 0; index < count; index++) labels.push(labelAt(bytes, at, index));
  return labels;
}

function headerIn(bytes: Uint8Array): IrHeader | undefined {
  const offset = contentOffset(bytes, 0, bytes.length);
  if (offset === undefined) return undefined;
  const idAt = (at: number): bigint =>
    uint32At(bytes, at + 4) === 0
      ? BigInt(uint32At(bytes, at))
      : BigInt(uint32At(bytes, at)) | (BigInt(uint32At(bytes, at + 4)) << 32n);
  const flag = uint32At(bytes, 0);
  return { flag, labels: labelsAt(bytes, 0, flag || 1), id: idAt(8), id2: idAt(16), contentOffset: offset };
}

/** One label lies in the header itself, and several follow it. */
export function irHeaderBytes(labels: number[], id: number): Uint8Array {
  const flag = labels.length > 1 ? labels.length : 0;
  const view = new DataView(new ArrayBuffer(IR_HEADER_BYTES + 4 * flag));
  view.setUint32(0, flag, true);
  labels.forEach((label, at) => view.setFloat32(flag > 0 ? IR_HEADER_BYTES + 4 * at : 4, label, true));
  view.setBigUint64(8, BigInt(id), true);
  return new Uint8Array(view.buffer);
}

/** An image behind the header settles it. Without one, the label and the ids must be plausible. */
function fits({ head, length }: Sample): boolean {
  const offset = contentOffset(head, 0, length);
  if (offset === undefined) return false;
  if (imageTypeOf(head.subarray(offset))) return true;
  const label = Math.abs(new Cursor(head, 'A label', 4).f32());
  const plausibleLabel = label === 0 || (label > 1e-12 && label < 1e12);
  return plausibleLabel && uint32At(head, 12) < 2 ** 16 && uint32At(head, 20) < 2 ** 16;
}

/** InsightFace has a header alone for each identity, whose two labels are the range of its images' keys. */
function isKeyRange(header: Uint8Array): boolean {
  if (header.length !== IR_HEADER_BYTES + 8) return false;
  const cursor = new Cursor(header, 'A range of keys', IR_HEADER_BYTES);
  const [start, end] = [cursor.f32(), cursor.f32()];
  return Number.isInteger(start) && Number.isInteger(end) && start >= 1 && start <= end;
}

export const irHeader: PayloadKind = {
  name: 'IRHeader',
  fits,

  brief: {
    head: headOf,
    read(bytes) {
      const header = headerIn(bytes);
      return header && { labels: { type: 'float32', values: header.labels }, ids: [header.id, header.id2] };
    },
  },

  header: {
    maxBytes: IR_HEADER_BYTES + 4 * MAX_COMPARED_LABELS,
    read(bytes, at, length) {
      const offset = contentOffset(bytes, at, length);
      if (offset === undefined) return undefined;
      const labelCount = uint32At(bytes, at) || 1;
      const labels = labelsAt(bytes, at, Math.min(labelCount, MAX_COMPARED_LABELS));
      const id = uint32At(bytes, at + 8) + 2 ** 32 * uint32At(bytes, at + 12);
      return { id, labels, labelCount, hasContent: offset < length };
    },
  },

  contentOf(payload) {
    const offset = contentOffset(payload, 0, payload.length) ?? 0;
    return offset === payload.length && isKeyRange(payload) ? undefined : payload.subarray(offset);
  },

  async decode(payload) {
    const head = await headOf(payload);
    const header = head && headerIn(head);
    if (!header) return undefined;
    const { flag, labels, id, id2 } = header;
    return {
      contentOffset: header.contentOffset,
      image: imageTypeOf(await readUpTo(payload, header.contentOffset, IMAGE_HEAD_BYTES)),
      fields: [
        { name: 'flag', type: 'uint32', value: String(flag) },
        {
          name: flag > 1 ? 'labels' : 'label',
          type: flag > 1 ? `float32 [${flag}]` : 'float32',
          value: labels.map((label) => labelText(label, 'float32')).join(', '),
        },
        { name: 'id', type: 'uint64', value: String(id) },
        { name: 'id2', type: 'uint64', value: String(id2) },
      ],
    };
  },

  survey(_, saved = labelCounter()) {
    const counter = saved as LabelCounter;
    const firstLabels = new Column(Float32Array);
    return {
      firstLabels,
      headBytes: IR_HEADER_BYTES + 4,
      visit(bytes, at, length) {
        if (contentOffset(bytes, at, length) === undefined) return firstLabels.push(NaN);
        const label = labelAt(bytes, at, 0);
        countLabel(counter, label);
        firstLabels.push(label);
      },
      state: counter,
      labels: counter,
    };
  },
};
