// Records as the files of a zip, with a table of their labels.
import { isTiff } from '../../../codecs/image-type';
import { csvLine } from '../../../codecs/text/csv';
import { zipBytes, type ZipInput } from '../../../containers/zip/write';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { indices, sumOf } from '../../../core/collections';
import type { Note } from '../../../core/model/output';
import { counted } from '../../../core/text/humanize';
import { contentIn, type ImageType } from '../../../core/model/records';
import { isText } from '../samples';
import type { Extraction, WalkedFile } from '../walked-file';
import { MemberNames } from './member-names';
import { allOf, countIn, damageLoss, numbersIn, rowsIn, type RecordTool } from './selection';
import { textBytes } from './text-output';

const LABELS_FILE = 'labels.csv';
const TEXT_HEAD_BYTES = 2 ** 12;
/** About what a record adds to the zip's headers and to the table. */
const MEMBER_OVERHEAD = 160;

export const plan: RecordTool<WalkedFile>['plan'] = ({ records, options, stem }) => {
  const [ranges, own] = [options.records ?? allOf(records), records.extraction()];
  const digits = String(records.summary().count - 1).length;
  const files: string[] = [];
  let [maxLabels, renamed] = [0, 0];

  async function* members(): AsyncGenerator<ZipInput> {
    const names = new MemberNames();
    for await (const { number, name: listed, labels } of rowsIn(records, ranges, 0)) {
      const decoded = await records.decode(number);
      const content = contentIn(await records.payload(number), decoded);
      const wanted = listed ?? String(number).padStart(digits, '0');
      const name = names.claim(wanted, await extensionOf(content, decoded.image, own), number);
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
    message: `${counted(renamed, 'name')} from ${own.namesFrom} had to change, to be safe and distinct and to have the right extension. ${LABELS_FILE} gives each record's file.`,
  });
  const size = sumOf(numbersIn(ranges), (number) => records.place(number).length + MEMBER_OVERHEAD);
  const contents = `${counted(countIn(ranges), 'file')}, and ${LABELS_FILE} with each one's record, key and labels`;
  return {
    files: [{ name: `${stem}.zip`, size, estimated: true, bytes: () => zipBytes(members()) }],
    notes: [...damageLoss(records), ...own.notes, { kind: 'info', message: `The zip has ${contents}.` }],
    afterwards: () => (renamed > 0 ? [renamedNote()] : []),
  };
};

async function extensionOf(content: ByteSource, image: ImageType | undefined, own: Extraction): Promise<string> {
  if (image) return image.extension;
  const sample = { head: await readUpTo(content, 0, TEXT_HEAD_BYTES), length: content.size };
  if (isTiff(sample.head)) return 'tif';
  return own.extensionOf(sample) ?? (content.size > 0 && isText(sample) ? 'txt' : 'bin');
}
