import { shapeText, volume } from '../../../../core/model/box';
import { readBytes, type ByteSource } from '../../../../core/io/byte-source';
import { bytesOf } from '../../../../core/model/dtype';
import { elementTexts, stringText } from '../../../../core/text/element-text';
import { toNumbers } from '../../../../core/tensor/elements';
import { limit } from '../../../../core/model/limits';
import { grouped } from '../../../../core/text/humanize';
import type { DecodedRecord } from '../../../../core/model/records';
import { Column } from '../../column';
import { countLabel, labelCounter, type LabelCounter } from '../../label-counter';
import type { PayloadKind, Survey } from './payload-kind';
import { parseRecord, type SageMakerRecord, type TensorFeature } from './sagemaker-record';
import { belongsTo, rowShapeOf, stackedTensor, type Stack } from './sagemaker-stack';

const SHOWN_VALUES = 256;

async function held(payload: ByteSource): Promise<Uint8Array | undefined> {
  return payload.size > limit('itemBytes') ? undefined : readBytes(payload, 0, payload.size);
}

/** A sparse label's stored values mean nothing without their keys, so only a dense one counts. */
function labelOf(record: SageMakerRecord | undefined): TensorFeature | undefined {
  return record?.tensors.find(({ name, keys }) => name.startsWith('label/') && keys.length === 0);
}

function joinShown(items: string[], count: number): string {
  return items.join(', ') + (count > items.length ? `, … (${grouped(count - items.length)} more)` : '');
}

function describeTensor({ name, dtype, values, count, keys, shape }: TensorFeature): DecodedRecord['fields'][number] {
  const texts = elementTexts(dtype, values.subarray(0, SHOWN_VALUES * bytesOf(dtype)));
  const sparse = keys.length > 0 || (count === 0 && shape.length > 0);
  const items = joinShown(sparse ? texts.map((text, index) => `${keys[index]}: ${text}`) : texts, count);
  return {
    name,
    type: `${dtype} ${shapeText(shape.length > 0 ? shape : [count])}${sparse ? ', sparse' : ''}`,
    value: sparse ? `{${items}}` : items,
  };
}

function survey(_: string, saved: unknown = { counter: labelCounter(), stacks: [], rows: 0 }): Survey {
  const state = saved as { counter: LabelCounter; stacks: Stack[]; rows: number };
  const { counter } = state;
  const firstLabels = new Column(Float64Array);
  return {
    state,
    firstLabels,
    headBytes: limit('itemBytes'),
    visit(bytes, at, length) {
      const record = at + length <= bytes.length ? parseRecord(bytes.subarray(at, at + length)) : undefined;
      const features = record?.tensors ?? [];
      if (state.rows++ === 0) {
        state.stacks = features.map((feature) => ({
          name: feature.name,
          dtype: feature.dtype,
          rowShape: rowShapeOf(feature) ?? [],
          storedBytes: 0,
        }));
      }
      state.stacks = state.stacks.filter((stack) => {
        const named = features.filter(({ name }) => name === stack.name);
        stack.storedBytes += named.at(0)?.values.length ?? 0;
        return named.length === 1 && belongsTo(stack, named[0]);
      });
      const label = labelOf(record);
      const first = label && label.count > 0 ? toNumbers(label.dtype, label.values)[0] : undefined;
      if (first !== undefined) countLabel(counter, first);
      firstLabels.push(first ?? NaN);
    },
    labels: counter,
    finish: (records) => ({
      tensors: state.stacks
        .filter(({ rowShape }) => state.rows * volume(rowShape) <= limit('values'))
        .map((stack) => stackedTensor(stack, state.rows, records)),
    }),
  };
}

export const sageMaker: PayloadKind = {
  name: 'SageMaker protobuf',
  fits: ({ head }) => parseRecord(head) !== undefined,
  survey,

  brief: {
    head: held,
    read(bytes) {
      const label = labelOf(parseRecord(bytes));
      const type = label?.dtype === 'float32' ? 'float32' : 'float64';
      return label && { labels: { type, values: [...toNumbers(label.dtype, label.values)] } };
    },
  },

  async decode(payload) {
    const bytes = await held(payload);
    const record = bytes && parseRecord(bytes);
    if (!record) return undefined;
    const blobs = record.blobs.map(({ name, items, contentType }) => ({
      name,
      type: contentType ? `bytes, ${contentType}` : 'bytes',
      value: joinShown(items.slice(0, SHOWN_VALUES).map(stringText), items.length),
    }));
    const strings = record.strings.map(([name, value]) => ({ name, type: 'string', value }));
    return { contentOffset: 0, fields: [...record.tensors.map(describeTensor), ...blobs, ...strings] };
  },
};
