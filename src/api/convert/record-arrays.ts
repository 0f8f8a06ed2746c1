// Records for a target that has only tensors: each one's content as a vector of bytes, and arrays of their labels.
import type { Weight } from '../../convert/weight';
import type { Job } from '../../core/io/job';
import { wholeBox, type Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import { checkLimit, limit } from '../../core/model/limits';
import type { Note } from '../../core/model/output';
import { contentIn, type Labels, type RecordSet } from '../../core/model/records';
import type { SliceData } from '../../core/model/tensor';
import { sumOf } from '../../core/collections';
import { encodeText } from '../../core/io/bytes';
import { bytesOfView, type Elements } from '../../core/tensor/elements';
import { counted } from '../../core/text/humanize';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import { walkedRecords } from '../records/walked';
import type { Sources } from '../scheduler/sources';

type Stored = Labels['values'][number];

/** What a pass over all records shows. */
interface Survey {
  /** Where each one's content lies in its payload. */
  offsets: Uint32Array;
  lengths: Uint32Array;
  labelCounts: Uint32Array;
  labels: Stored[];
}

/** The dialog plans anew at every keystroke. */
const surveys = new WeakMap<RecordSet, Survey>();

export async function recordArrays(
  checkpoint: OpenCheckpoint,
  sources: Sources,
  job: Job,
): Promise<{ weights: Weight[]; notes: Note[] }> {
  const records = walkedRecords(checkpoint, 'converted');
  checkLimit('convertedTensors', records.summary().count, `With a tensor for each record, ${records.file}`);
  const survey = surveys.get(records) ?? (await withUnchangedFiles([checkpoint.origin], () => surveyOf(records, job)));
  surveys.set(records, survey);
  const { offsets, lengths, labelCounts, labels } = survey;

  const weightOf = (name: string, dtype: DType, shape: Shape, bytes: number, read: SliceData['read']): Weight => {
    const open = async (): Promise<SliceData> => ({ offset: 0, length: bytes, interleaved: true, read });
    const slice = { ...wholeBox(shape), file: records.file, offset: 0, bytes, open };
    return { name, recipe: sources.recipeOfUnlisted({ name, dtype, shape, slices: [slice] }) };
  };
  const arrayOf = (name: string, shape: Shape, values: Stored[]): Weight => {
    const { dtype, bytes, part } = packed(values);
    const nulEnded = values.some((value) => value instanceof Uint8Array && value.at(-1) === 0);
    async function* read(start: number, end: number): AsyncGenerator<Elements> {
      yield part(start, end);
    }
    return { ...weightOf(name, dtype, shape, bytes, read), nulEnded };
  };
  const weights = Array.from(lengths, (length, record) =>
    weightOf(`records/${record}`, 'uint8', [length], length, async function* (start, end) {
      yield* (await records.payload(record)).stream(offsets[record] + start, end - start);
    }),
  );
  const changes = [
    'Each record becomes a uint8 vector named records/<number>, without its header. Keys and file names are not carried over.',
  ];
  const [width] = labelCounts;
  if (labels.length > 0 && labelCounts.every((count) => count === width)) {
    weights.unshift(arrayOf('labels', width > 1 ? [lengths.length, width] : [lengths.length], labels));
    changes.push(`"labels" has ${width > 1 ? `a row of ${counted(width, 'label')}` : 'the label'} of each record.`);
  } else if (labels.length > 0) {
    const counts = arrayOf('labels/counts', [lengths.length], [...labelCounts]);
    weights.unshift(arrayOf('labels/values', [labels.length], labels), counts);
    changes.push(
      'Not all records have as many labels, so "labels/values" has all in a row, and "labels/counts" how many each record has.',
    );
  }
  return { weights, notes: [...records.contentNotes(), { kind: 'change', message: changes.join(' ') }] };
}

async function surveyOf(records: RecordSet, job: Job): Promise<Survey> {
  const { count, bytes } = records.summary();
  const [offsets, lengths, labelCounts] = [0, 0, 0].map(() => new Uint32Array(count));
  const labels: Stored[] = [];
  const note = (record: number, offset: number, length: number, own: Stored[]): void => {
    [offsets[record], lengths[record], labelCounts[record]] = [offset, length, own.length];
    for (const label of own) labels.push(label instanceof Uint8Array ? label.slice() : label);
  };
  job.expect(bytes);
  const maxHeld = limit('itemBytes');
  for (let start = 0, end = 0; start < count; start = ++end) {
    while (end < count && records.place(end).length <= maxHeld) end++;
    for await (const items of records.items(start, end)) {
      for (const { number, payload, content, labels: own } of items)
        note(number, content.byteOffset - payload.byteOffset, content.length, own?.values ?? []);
      checkLimit('itemBytes', 8 * labels.length, `The array of the labels of ${records.file}`);
      await job.step(sumOf(items, ({ payload }) => payload.length));
    }
    if (end === count) break;
    // Only an image record's header is read of a payload that is too large to hold, and it has float32.
    const [decoded, [row]] = [await records.decode(end), await records.rows(end, end + 1, Infinity)];
    const own = row.labels?.first.map((text) => Math.fround(Number(text.replace('Inf', 'Infinity'))));
    note(end, decoded.contentOffset, contentIn(await records.payload(end), decoded).size, own ?? []);
  }
  return { offsets, lengths, labelCounts, labels };
}

/** In the plainest type that holds each exactly. */
function packed(values: Stored[]): { dtype: DType; bytes: number; part: (start: number, end: number) => Elements } {
  const isWhole = (value: Stored): boolean => typeof value === 'bigint' || Number.isSafeInteger(value);
  const isFloat = (value: Stored): boolean => typeof value === 'number' || Number.isSafeInteger(Number(value));
  const areWhole = values.every(isWhole);
  if (values.some((value) => value instanceof Uint8Array) || !(areWhole || values.every(isFloat))) {
    const strings = values.map((value) => (value instanceof Uint8Array ? value : encodeText(String(value))));
    return {
      dtype: 'string',
      bytes: sumOf(strings, ({ length }) => length),
      part: (start, end) => strings.slice(start, end),
    };
  }
  const numbers = values as (number | bigint)[];
  const isNarrow = numbers.every((value) => Object.is(Math.fround(Number(value)), Number(value)));
  const array = areWhole
    ? BigInt64Array.from(numbers, BigInt)
    : new (isNarrow ? Float32Array : Float64Array)(numbers.map(Number));
  return {
    dtype: areWhole ? 'int64' : isNarrow ? 'float32' : 'float64',
    bytes: array.byteLength,
    part: (start, end) => bytesOfView(array.slice(start, end)),
  };
}
