// A TFRecord file's images as MXNet's image records, with their .idx and .lst.
import { isPicture } from '../../../codecs/image-type';
import { sumOf } from '../../../core/collections';
import { memorySource } from '../../../core/io/byte-source';
import { concatBytes } from '../../../core/io/bytes';
import type { Note, OutputFile } from '../../../core/model/output';
import type { Labels, RecordSet } from '../../../core/model/records';
import { labelText } from '../../../core/text/element-text';
import { counted, listed } from '../../../core/text/humanize';
import { compareNames } from '../../../core/text/natural-order';
import { Column } from '../column';
import { labelTexts, stringLabel } from '../labels';
import { irHeaderBytes, MAX_LABELS } from '../recordio/payloads/ir-header';
import { RecordWriter } from '../recordio/write/record-writer';
import { parseExample, parseFeature } from '../tfrecord/example';
import type { TfRecordFile } from '../tfrecord/record-file';
import { namesIn } from '../tfrecord/schema';
import { damageLoss, LeftOut, noteIf } from './notes';
import { allOf, countIn, itemsIn, numbersIn, type RecordTool } from './selection';
import { indexFile, LINE_BREAKERS, textBytes } from './text-output';

const MAX_NAMED = 20;
/** Every record could have features of its own. */
const MAX_NOTED = 1000;

export const plan: RecordTool<TfRecordFile>['plan'] = ({ records, options, stem }) => {
  const ranges = options.records ?? allOf(records);
  const { image: imageKey, label: labelKey, name: nameKey, features } = records.typical.schema;
  const { hasTextLabels } = records.summary();
  let classes = new Map<string, number>();
  const [writer, leftOut, ids] = [new RecordWriter(), new LeftOut(), new Column(Float64Array)];
  const lines: string[] = [];
  const later = new Set<string>();
  const counts = { unlabelled: 0, rounded: 0, severalImages: 0, renamed: 0 };

  function noteLosses(payload: Uint8Array): void {
    const example = parseExample(payload);
    if (!example || imageKey === undefined) return;
    for (const name of namesIn(example)) if (later.size < MAX_NOTED && !features.includes(name)) later.add(name);
    const images = example.features.get(imageKey);
    if (images && (parseFeature(images, 0)?.count ?? 0) > 1) counts.severalImages++;
  }

  function labelsOf(stored: Labels | undefined): number[] {
    const values = stored?.values.slice(0, MAX_LABELS) ?? [];
    const labels = values.map((value) =>
      hasTextLabels || value instanceof Uint8Array
        ? (classes.get(value instanceof Uint8Array ? stringLabel(value) : String(value)) ?? NaN)
        : Math.fround(Number(value)),
    );
    const isRounded = (value: unknown, at: number): boolean =>
      !hasTextLabels && (typeof value === 'bigint' ? value !== BigInt(labels[at]) : typeof value !== 'number');
    if ((stored?.values.length ?? 0) > MAX_LABELS || values.some(isRounded)) counts.rounded++;
    if (labels.length > 0) return labels;
    counts.unlabelled++;
    // A header must have a label, and any number would be taken for a class.
    return [NaN];
  }

  async function* bytes(): AsyncGenerator<Uint8Array> {
    if (hasTextLabels) classes = await classesOf(records);
    for await (const items of itemsIn(records, ranges)) {
      for (const { number: id, payload, content, name = '', labels: stored } of items) {
        if (!isPicture(content)) {
          leftOut.add(id);
          continue;
        }
        noteLosses(payload);
        const labels = labelsOf(stored);
        const record = memorySource(records.file, concatBytes([irHeaderBytes(labels, id), content]));
        const subject = `Record ${id} of ${records.file}`;
        yield* writer.write({ subject, length: record.size, chunks: () => record.stream(0, record.size) });
        ids.push(id);
        if (nameKey === undefined) continue;
        if (name.search(LINE_BREAKERS) >= 0) counts.renamed++;
        const texts = labels.map((label) => labelText(label, 'float32'));
        lines.push(`${[id, ...texts, name.replace(LINE_BREAKERS, ' ')].join('\t')}\n`);
      }
    }
    leftOut.refuseIfAll(ranges, records.file);
  }

  function* entries(): Generator<[number, number]> {
    for (let at = 0; at < ids.length; at++) yield [ids.at(at), writer.offsets.at(at)];
  }

  const [count, size] = [countIn(ranges), sumOf(numbersIn(ranges), (number) => records.place(number).length)];
  const files: OutputFile[] = [
    { name: `${stem}.rec`, size, estimated: true, bytes },
    indexFile(stem, { count, bytes: size }, entries),
  ];
  if (nameKey !== undefined)
    files.push({ name: `${stem}.lst`, size: 40 * count, estimated: true, bytes: () => textBytes(lines) });
  const classLines = (): string[] =>
    Array.from(classes, ([name, label]) => `${label}\t${name.replace(LINE_BREAKERS, ' ')}\n`);
  if (hasTextLabels)
    files.push({ name: `${stem}.classes.txt`, size: 0, estimated: true, bytes: () => textBytes(classLines()) });

  const others = features.filter((name) => ![imageKey, labelKey, nameKey].includes(name));
  const from = imageKey === undefined ? '' : ` from "${imageKey}"`;
  const label =
    labelKey === undefined ? 'There are no labels, so each gets NaN' : `Its labels come from "${labelKey}", as float32`;
  const notes: Note[] = [
    ...damageLoss(records),
    ...noteIf(
      others.length > 0,
      'loss',
      `An image record has no place for these features: ${listed(others, MAX_NAMED)}.`,
    ),
    {
      kind: 'change',
      message: `Each image${from} keeps its bytes. ${label}. Its id and key are its number in ${records.file}.`,
    },
    ...noteIf(
      hasTextLabels,
      'change',
      `The labels are texts, so they are numbered in order. ${stem}.classes.txt lists them.`,
    ),
    ...noteIf(nameKey !== undefined, 'info', `The names in "${nameKey}" go into ${stem}.lst.`),
  ];
  const having = (records: number, kind: Note['kind'], what: string): Note[] =>
    noteIf(records > 0, kind, `${counted(records, 'record has', 'records have')} ${what}.`);
  const afterwards = (): Note[] => {
    const further = `Later records have further features, which are not carried over: ${listed([...later], MAX_NAMED)}.`;
    return [
      ...leftOut.notes(),
      ...noteIf(later.size > 0, 'loss', further),
      ...having(counts.severalImages, 'loss', `several values in "${imageKey}", of which only the first is written`),
      ...having(counts.rounded, 'loss', 'labels that a header cannot hold exactly, as it has float32'),
      ...having(labelKey === undefined ? 0 : counts.unlabelled, 'change', 'no label, which is written as NaN'),
      ...having(counts.renamed, 'change', 'tabs or line breaks in the name, which become spaces in the .lst'),
      ...writer.splitNotes(),
    ];
  };
  return { files, notes, afterwards, recordsLeftOut: () => leftOut.count };
};

/** Of all records and not only the chosen ones, so that two subsets agree. */
async function classesOf(records: RecordSet): Promise<Map<string, number>> {
  const names = new Set<string>();
  for await (const items of records.items(0, records.summary().count))
    for (const { labels } of items) for (const name of labelTexts(labels)) names.add(name);
  return new Map([...names].sort(compareNames).map((name, label) => [name, label]));
}
