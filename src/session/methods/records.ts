import type { Interval } from '../../analysis/statistics/distribution';
import type { Histogram } from '../../analysis/statistics/histogram';
import { checkDataset as check } from '../../api/records/check';
import { orderOf, type RecordQuery } from '../../api/records/query';
import { readUpTo } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import type { FeatureChoice, RecordSet } from '../../core/model/records';
import { need, type SessionState } from '../state';
import {
  checkedRow,
  datasetView,
  imageOf,
  payloadBytesOf,
  recordDetail,
  sizeHistogram,
  type CheckedRow,
  type DatasetView,
  type NamedBytes,
  type RecordDetail,
} from '../views/records';

function recordsOf({ checkpoint }: SessionState): RecordSet {
  return need(checkpoint.contents.records, 'record file');
}

/** Filters and sorts, which for some conditions checks the dataset. The page names this query again when it asks for rows. */
export async function recordOrder(
  state: SessionState,
  job: Job,
  query: RecordQuery,
): Promise<{ query: RecordQuery; count: number; isChecked: boolean }> {
  const { length } = await orderOf(state.checkpoint, query, job);
  return { query, count: length, isChecked: state.checkpoint.scans.dataset !== undefined };
}

/** The rows at these positions of a query's order, or else of the file. */
export async function recordRows(
  state: SessionState,
  job: Job,
  start: number,
  end: number,
  query?: RecordQuery,
): Promise<CheckedRow[]> {
  const [records, { checkpoint }] = [recordsOf(state), state];
  const numbers = query && (await orderOf(checkpoint, query, job)).subarray(start, end);
  return state.reading(async () => {
    const rows = numbers ? [] : await records.rows(start, end);
    for (const number of numbers ?? []) rows.push(...(await records.rows(number, number + 1)));
    return rows.map((row, at) => checkedRow(row, start + at, checkpoint.scans.dataset));
  });
}

export async function recordAt(
  state: SessionState,
  job: Job,
  query: RecordQuery,
  position: number,
): Promise<number | undefined> {
  return (await orderOf(state.checkpoint, query, job)).at(position);
}

/** -1 for a record that does not pass the filter. */
export async function recordPosition(
  state: SessionState,
  job: Job,
  query: RecordQuery,
  number: number,
): Promise<number> {
  return (await orderOf(state.checkpoint, query, job)).indexOf(number);
}

/** The page then shows the checkpoint anew. */
export async function chooseFeatures(state: SessionState, _: Job, change: FeatureChoice): Promise<void> {
  await state.catalog.reopen(state.checkpoint, { ...recordsOf(state).summary().features?.chosen, ...change });
}

export async function checkDataset({ checkpoint }: SessionState, job: Job): Promise<void> {
  await check(checkpoint, job);
}

/** Undefined until the dataset has been checked. */
export function dataset({ checkpoint: { scans } }: SessionState): DatasetView | undefined {
  return scans.dataset && datasetView(scans.dataset);
}

export function findRecord(state: SessionState, _: Job, key: string): number | undefined {
  return recordsOf(state).find(key);
}

export function record(state: SessionState, _: Job, number: number): Promise<RecordDetail> {
  return state.reading(() => recordDetail(recordsOf(state), number));
}

export function recordBytes(
  state: SessionState,
  _: Job,
  number: number,
  offset: number,
  length: number,
): Promise<Uint8Array> {
  return state.reading(async () => readUpTo(await recordsOf(state).payload(number), offset, length));
}

export function recordImage(state: SessionState, _: Job, number: number): Promise<NamedBytes | undefined> {
  return state.reading(() => imageOf(recordsOf(state), number));
}

export function recordPayload(state: SessionState, _: Job, number: number): Promise<NamedBytes> {
  return state.reading(() => payloadBytesOf(recordsOf(state), number));
}

export function recordSizes(state: SessionState, _: Job, range?: Interval): Histogram | undefined {
  return sizeHistogram(recordsOf(state), range);
}
