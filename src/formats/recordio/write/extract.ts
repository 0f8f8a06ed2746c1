// Records as the files of a zip, with a table of their labels.
import { isTiff } from '../../../codecs/image-type';
import { csvLine } from '../../../codecs/text/csv';
import { zipBytes, type ZipInput } from '../../../containers/zip/write';
import { readUpTo, subSource, type ByteSource } from '../../../core/io/byte-source';
import { indices, sumOf } from '../../../core/collections';
import type { Note, OutputPlan } from '../../../core/model/output';
import { counted } from '../../../core/text/humanize';
import type { ImageType, RecordRow, Ranges } from '../../../core/model/records';
import type { RecordFile } from '../record-file';
import { isText } from '../payloads/guess-payload';
import { MemberNames } from './member-names';
import { countIn, damageLoss, numbersIn } from './selection';
import { tensorRecords } from '../payloads/tensor-records';
import { textBytes } from './text-output';

const LABELS_FILE = 'labels.csv';
const TEXT_HEAD_BYTES = 2 ** 12;
/** About what a record adds to the zip's headers and to the table. */
const MEMBER_OVERHEAD = 160;

export function planExtract(records: RecordFile, ranges: Ranges, stem: string): OutputPlan {
  const digits = String(records.summary().count - 1).length;
  const files: string[] = [];
  let [maxLabels, renamed] = [0, 0];

  async function* members(): AsyncGenerator<ZipInput> {
    const names = new MemberNames();
    for await (const { number, name: listed, labels } of rowsIn(records, ranges, 0)) {
      const { contentOffset, image } = await records.decode(number);
      const payload = await records.payload(number);
      const content = subSource(payload, { offset: contentOffset, length: payload.size - contentOffset });
      const wanted = listed ?? String(number).padStart(digits, '0');
      const name = names.claim(wanted, await extensionOf(content, image), number);
      if (listed !== undefined && name !== listed.replaceAll('\\', '/')) renamed++;
      maxLabels = Math.max(maxLabels, labels?.count ?? 0);
      files.push(name);
      yield { name, size: content.size, bytes: () => content.stream(0, content.size) };
    }
    yield { name: LABELS_FILE, size: 0, estimated: true, bytes: () => textBytes(table()) };
  }

  // The labels are read again, not kept: a detection set can have hundreds for each record.
  async function* table(): AsyncGenerator<string> {
    const columns = indices(maxLabels);
    const titles = columns.map((column) => (maxLabels > 1 ? `label_${column}` : 'label'));
    yield csvLine(['file', 'record', 'key', ...titles]);
    let at = 0;
    for await (const { number, key, labels } of rowsIn(records, ranges, Infinity)) {
      yield csvLine([files[at++], number, key, ...columns.map((column) => labels?.first[column])]);
    }
  }

  const renamedNote = (): Note => ({
    kind: 'change',
    message: `${counted(renamed, 'name')} from the .lst had to change, to be safe and distinct and to have the right extension. ${LABELS_FILE} gives each record's file.`,
  });
  const size = sumOf(numbersIn(ranges), (number) => records.place(number).length + MEMBER_OVERHEAD);
  const contents = `${counted(countIn(ranges), 'file')}, and ${LABELS_FILE} with each one's record, key and labels`;
  return {
    files: [{ name: `${stem}.zip`, size, estimated: true, bytes: () => zipBytes(members()) }],
    notes: [...damageLoss(records), ...listNotes(records), { kind: 'info', message: `The zip has ${contents}.` }],
    afterwards: () => (renamed > 0 ? [renamedNote()] : []),
  };
}

function listNotes(records: RecordFile): Note[] {
  const { list } = records.storage();
  if (list?.used === false) {
    const message = `The files are named by their record numbers, because ${list.file} does not match ${records.file}.`;
    return [{ kind: 'warning', message }];
  }
  if (!list?.addsLabels) return [];
  return [
    { kind: 'info', message: `${LABELS_FILE} has the labels of ${list.file}, some of which ${records.file} lacks.` },
  ];
}

async function* rowsIn(records: RecordFile, ranges: Ranges, maxLabels: number): AsyncGenerator<RecordRow> {
  for (const number of numbersIn(ranges)) yield* await records.rows(number, number + 1, maxLabels);
}

async function extensionOf(content: ByteSource, image: ImageType | undefined): Promise<string> {
  if (image) return image.extension;
  const sample = { head: await readUpTo(content, 0, TEXT_HEAD_BYTES), length: content.size };
  if (isTiff(sample.head)) return 'tif';
  if (tensorRecords.fits(sample)) return 'safetensors';
  return content.size > 0 && isText(sample) ? 'txt' : 'bin';
}
