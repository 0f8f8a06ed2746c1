// A TFRecord file's images as MXNet's image records, with their .idx and .lst.
import { sumOf } from '../../../core/collections';
import { memorySource, readBytes } from '../../../core/io/byte-source';
import { concatBytes } from '../../../core/io/bytes';
import { checkLimit } from '../../../core/model/limits';
import type { Note, OutputFile } from '../../../core/model/output';
import { floatText } from '../../../core/text/element-text';
import { counted, grouped, listed } from '../../../core/text/humanize';
import { Column } from '../column';
import { irHeaderBytes, MAX_LABELS } from '../recordio/payloads/ir-header';
import { LINE_BREAKERS } from '../recordio/write/pack';
import { RecordWriter } from '../recordio/write/record-writer';
import { parseExample, parseFeature } from '../tfrecord/example';
import type { TfRecordFile } from '../tfrecord/record-file';
import { isPicture, namesIn } from '../tfrecord/schema';
import { allOf, countIn, damageLoss, LeftOut, numbersIn, payloadsIn, type RecordTool } from './selection';
import { indexFile, textBytes } from './text-output';

const MAX_NAMED = 20;
/** Every record could have features of its own. */
const MAX_NOTED = 1000;

export const plan: RecordTool<TfRecordFile>['plan'] = ({ records, options, stem }) => {
  const ranges = options.records ?? allOf(records);
  const { image: imageKey, label: labelKey, name: nameKey, features } = records.schema;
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

  function labelsOf(payload: Uint8Array): number[] {
    const { values = [], count = 0 } = records.labelsOf(payload, MAX_LABELS) ?? {};
    const labels = values.map((value) => Math.fround(Number(value)));
    if (count > values.length || values.some((value, at) => typeof value === 'bigint' && value !== BigInt(labels[at])))
      counts.rounded++;
    if (count === 0) counts.unlabelled++;
    return count === 0 ? [0] : labels;
  }

  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const [id, source] of payloadsIn(records, ranges)) {
      const subject = `Record ${grouped(id)} of ${records.file}`;
      checkLimit('itemBytes', source.size, subject);
      const payload = await readBytes(source, 0, source.size);
      const image = records.contentOf(payload);
      if (!isPicture(image)) {
        leftOut.add(id);
        continue;
      }
      noteLosses(payload);
      const labels = labelsOf(payload);
      const record = memorySource(records.file, concatBytes([irHeaderBytes(labels, id), image]));
      yield* writer.write({ subject, length: record.size, chunks: () => record.stream(0, record.size) });
      ids.push(id);
      if (nameKey === undefined) continue;
      const name = records.nameOf(payload) ?? '';
      if (name.search(LINE_BREAKERS) >= 0) counts.renamed++;
      lines.push(
        `${[id, ...labels.map((label) => floatText(label, 'float32')), name.replace(LINE_BREAKERS, ' ')].join('\t')}\n`,
      );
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

  const others = features.filter((name) => ![imageKey, labelKey, nameKey].includes(name));
  const from = imageKey === undefined ? '' : ` from "${imageKey}"`;
  const label =
    labelKey === undefined ? 'There are no labels, so each gets 0' : `Its labels come from "${labelKey}", as float32`;
  const notes = [
    ...damageLoss(records),
    ...said(
      'loss',
      others.length > 0 && `An image record has no place for these features: ${listed(others, MAX_NAMED)}.`,
    ),
    ...said('change', `Each image${from} keeps its bytes. ${label}. Its id and key are its number in ${records.file}.`),
    ...said('info', nameKey !== undefined && `The names in "${nameKey}" go into ${stem}.lst.`),
  ];
  const some = (records: number, words: string): string | false =>
    records > 0 && `${counted(records, 'record has', 'records have')} ${words}.`;
  const afterwards = (): Note[] => [
    ...leftOut.notes(),
    ...said(
      'loss',
      later.size > 0 &&
        `Later records have further features, which are not carried over: ${listed([...later], MAX_NAMED)}.`,
    ),
    ...said('loss', some(counts.severalImages, `several values in "${imageKey}", of which only the first is kept`)),
    ...said('loss', some(counts.rounded, 'labels that a header cannot hold exactly, as it has float32')),
    ...said('change', labelKey !== undefined && some(counts.unlabelled, 'no label, and got 0')),
    ...said('change', some(counts.renamed, 'tabs or line breaks in the name, which become spaces in the .lst')),
    writer.exceptNote(),
  ];
  return { files, notes, afterwards, recordsLeftOut: () => leftOut.count };
};

function said(kind: Note['kind'], message: string | false): Note[] {
  return message ? [{ kind, message }] : [];
}
