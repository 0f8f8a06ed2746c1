// Records as the files of a zip, with a table of their labels.
import { crcFunction } from '../../../codecs/checksum';
import { imageState } from '../../../codecs/image-defect';
import { pictureExtension } from '../../../codecs/image-type';
import { csvLine } from '../../../codecs/text/csv';
import { zipBytes, type HeldMember } from '../../../containers/zip/write';
import { indices, sumOf } from '../../../core/collections';
import { readUpTo } from '../../../core/io/byte-source';
import type { Note, OutputFile } from '../../../core/model/output';
import { contentIn } from '../../../core/model/records';
import { counted } from '../../../core/text/humanize';
import type { Dataset } from '../dataset';
import { labelTexts } from '../labels';
import { isText } from '../samples';
import type { WalkedFile } from '../walked-file';
import { MemberNames } from './member-names';
import { damageLoss, noteIf } from './notes';
import { allOf, bySize, countIn, numbersIn, type RecordTool } from './selection';
import { textBytes } from './text-output';

const LABELS_FILE = 'labels.csv';
const TEXT_HEAD_BYTES = 2 ** 12;
/** About what a record adds to the zip's headers and to the table. */
const MEMBER_OVERHEAD = 160;
/** A detection set can have hundreds of labels for each record. Those past this many are read again for the table. */
const MAX_KEPT_LABELS = 2 ** 22;
const LINES_AT_ONCE = 1024;

export const plan: RecordTool<WalkedFile>['plan'] = ({ records, options, stem }) => {
  const ranges = options.records ?? allOf(records);
  const { count, hasNames, hasImages, shards } = records.summary();
  const digits = String(count - 1).length;
  const names = new MemberNames();
  const files: string[] = [];
  const keptLabels: string[][] = [];
  const counts = { columns: 0, labels: 0, renamed: 0, broken: 0 };

  /** Names a record's file, and notes its row of the table. `head` may be all of its content. */
  function enter(number: number, listed: string | undefined, labels: string[], head: Uint8Array, size: number): string {
    const [plain, extension] = [String(number).padStart(digits, '0'), extensionOf(records, head, size)];
    const name = hasNames ? names.claim(listed ?? plain, extension, number) : `${plain}.${extension}`;
    if (listed !== undefined && name !== listed && name !== listed.replaceAll('\\', '/')) counts.renamed++;
    counts.columns = Math.max(counts.columns, labels.length);
    if ((counts.labels += labels.length) <= MAX_KEPT_LABELS) keptLabels.push(labels);
    files.push(name);
    return name;
  }

  async function streamed(number: number): Promise<OutputFile> {
    const [{ name, labels }] = await records.rows(number, number + 1, Infinity);
    const content = contentIn(await records.payload(number), await records.decode(number));
    const [head, { size }] = [await readUpTo(content, 0, TEXT_HEAD_BYTES), content];
    return { name: enter(number, name, labels?.first ?? [], head, size), size, bytes: () => content.stream(0, size) };
  }

  async function* members(): AsyncGenerator<OutputFile | HeldMember[]> {
    const crc32 = await crcFunction('crc32');
    for (const [start, end, isLarge] of bySize(records, ranges)) {
      if (isLarge) {
        yield await streamed(start);
        continue;
      }
      for await (const items of records.items(start, end)) {
        yield items.map(({ number, name, labels, content }) => {
          if (hasImages && (imageState(content, crc32) ?? 'whole') !== 'whole') counts.broken++;
          return { name: enter(number, name, labelTexts(labels), content, content.length), content };
        });
      }
    }
    yield { name: LABELS_FILE, size: 0, estimated: true, bytes: () => textBytes(table()) };
  }

  async function* table(): AsyncGenerator<string> {
    const columns = indices(counts.columns);
    const titles = columns.map((column) => (counts.columns > 1 ? `label_${column}` : 'label'));
    let text = csvLine(['file', 'record', 'key', ...titles, ...(shards > 1 ? ['shard'] : [])]);
    let at = 0;
    for (const number of numbersIn(ranges)) {
      const labels = keptLabels.at(at) ?? (await records.rows(number, number + 1, Infinity))[0].labels?.first;
      const cells = [files[at++], number, records.keyOf(number)];
      for (const column of columns) cells.push(labels?.[column]);
      if (shards > 1) cells.push(records.fileOf(number));
      text += csvLine(cells);
      if (at % LINES_AT_ONCE > 0) continue;
      yield text;
      text = '';
    }
    yield text;
  }

  const afterwards = (): Note[] => {
    const renamed = `${counted(counts.renamed, 'name')} from ${records.typical.extraction().namesFrom} had to change, to be safe and distinct and to have the right extension. ${LABELS_FILE} gives each record's file.`;
    const broken = `${counted(counts.broken, 'image in the zip is', 'images in the zip are')} cut or damaged. The filter -is:cut|damaged leaves such out.`;
    return [...noteIf(counts.broken > 0, 'warning', broken), ...noteIf(counts.renamed > 0, 'change', renamed)];
  };
  const size = sumOf(numbersIn(ranges), (number) => records.place(number).length + MEMBER_OVERHEAD);
  const contents = `${counted(countIn(ranges), 'file')}, and ${LABELS_FILE} with each one's record, key and labels`;
  return {
    files: [{ name: `${stem}.zip`, size, estimated: true, bytes: () => zipBytes(members()) }],
    notes: [...damageLoss(records), ...records.contentNotes(), { kind: 'info', message: `The zip has ${contents}.` }],
    afterwards,
  };
};

function extensionOf(records: Dataset, head: Uint8Array, length: number): string {
  const image = pictureExtension(head);
  if (image) return image;
  const sample = { head: head.subarray(0, TEXT_HEAD_BYTES), length };
  return records.typical.extensionOf(sample) ?? (length > 0 && isText(sample) ? 'txt' : 'bin');
}
