// What the page shows of a file's records.
import { HistogramCounter, type Histogram } from '../../analysis/statistics/histogram';
import { DistributionBuilder, type Distribution, type Interval } from '../../analysis/statistics/distribution';
import type { DatasetCheck, DatasetReport } from '../../api/records/dataset-check';
import { readBytes, readUpTo } from '../../core/io/byte-source';
import { utf8Text } from '../../core/text/element-text';
import { limit } from '../../core/model/limits';
import { baseName } from '../../core/io/paths';
import {
  contentIn,
  type DecodedRecord,
  type RecordDefect,
  type RecordRow,
  type RecordSet,
} from '../../core/model/records';
import { binsFor } from '../../analysis/statistics/bins';

const SHOWN_TEXT_BYTES = 64 * 1024;

export interface RecordDetail extends DecodedRecord {
  row: RecordRow;
  /** The start of the content, where it is UTF-8. */
  text?: { start: string; complete: boolean };
}

export interface CheckedRow extends RecordRow {
  /** Its place in the list on screen. */
  position: number;
  /** What the dataset check found in it. */
  defects?: RecordDefect[];
  /** The first record that has the same content. */
  original?: number;
}

export interface DatasetView extends DatasetReport {
  coverage: string;
}

export interface NamedBytes {
  name: string;
  mime: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export function checkedRow(row: RecordRow, position: number, check: DatasetCheck | undefined): CheckedRow {
  return { ...row, position, defects: check?.defectsOf(row.number), original: check?.originals[row.number] };
}

export function datasetView({ report, coverage }: DatasetCheck): DatasetView {
  return { ...report, coverage };
}

export async function recordDetail(records: RecordSet, record: number): Promise<RecordDetail> {
  const decoded = await records.decode(record);
  const whole = contentIn(await records.payload(record), decoded);
  const content = await readUpTo(whole, 0, SHOWN_TEXT_BYTES);
  const complete = content.length === whole.size;
  const start = content.length > 0 ? utf8Text(content, !complete) : undefined;
  const [row] = await records.rows(record, record + 1);
  return { ...decoded, row, text: start === undefined ? undefined : { start, complete } };
}

/** A record's image under the name that it came from, if it has one. */
export async function imageOf(records: RecordSet, record: number): Promise<NamedBytes | undefined> {
  const decoded = await records.decode(record);
  const [{ image }, content] = [decoded, contentIn(await records.payload(record), decoded)];
  if (!image || content.size > limit('shownImageBytes')) return undefined;
  const [row] = await records.rows(record, record + 1);
  const stem = row.name ? baseName(row.name).replace(/\.[^.]*$/, '') : `record-${record}`;
  const bytes = await readBytes(content, 0, content.size);
  return { name: `${stem}.${image.extension}`, mime: image.mime, bytes };
}

export async function payloadBytesOf(records: RecordSet, record: number): Promise<NamedBytes> {
  const payload = await records.payload(record);
  return {
    name: `record-${record}.bin`,
    mime: 'application/octet-stream',
    bytes: await readBytes(payload, 0, payload.size),
  };
}

/** Payload sizes over a range, or over all of them. */
export function sizeHistogram(records: RecordSet, range?: Interval): Histogram | undefined {
  const sizes = sizesOf(records);
  if (sizes.total === 0) return undefined;
  const shown = range ?? [sizes.lows[0], sizes.highs[sizes.highs.length - 1]];
  const counter = new HistogramCounter(shown, binsFor(sizes.total, shown, true), true);
  counter.addDistribution(sizes);
  return counter.histogram;
}

/** Only small records come by the million, and those are counted in a table. */
function sizesOf(records: RecordSet): Distribution {
  const small = new Uint32Array(2 ** 16);
  const large: number[] = [];
  for (const page of records.lengths()) {
    for (let i = 0; i < page.length; i++) {
      if (page[i] < small.length) small[page[i]]++;
      else large.push(page[i]);
    }
  }
  const groups = new DistributionBuilder(small.length + large.length);
  small.forEach((count, size) => count > 0 && groups.add(size, size, count));
  for (const size of new Uint32Array(large).sort()) groups.add(size, size, 1);
  return groups.build();
}
