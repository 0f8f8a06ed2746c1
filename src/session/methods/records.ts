import type { Interval } from '../../analysis/statistics/distribution';
import type { Histogram } from '../../analysis/statistics/histogram';
import { readUpTo } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import type { RecordRow, RecordSet } from '../../core/model/records';
import { need, type SessionState } from '../state';
import {
  imageOf,
  payloadBytesOf,
  recordDetail,
  sizeHistogram,
  type NamedBytes,
  type RecordDetail,
} from '../views/records';

function recordsOf({ inspection }: SessionState): RecordSet {
  return need(inspection.checkpoint.records, 'record file');
}

export function recordRows(state: SessionState, _: Job, start: number, end: number): Promise<RecordRow[]> {
  return state.reading(() => recordsOf(state).rows(start, end));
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
