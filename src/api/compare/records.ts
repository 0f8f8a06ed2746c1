import { sumOf } from '../../core/collections';
import { compareBytes } from '../../core/io/bytes';
import type { Job } from '../../core/io/job';
import type { RecordSet } from '../../core/model/records';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { sha256Of } from '../report/digest';
import { recordRuns } from '../report/record-runs';
import type { RecordDifference } from '../report/schema';

const BATCH_BYTES = 4 * 2 ** 20;
/** What it takes to hold even an empty payload. */
const MIN_RECORD_COST = 128;

/** Records are paired by their numbers. */
export async function compareRecords(
  a: OpenCheckpoint,
  b: OpenCheckpoint,
  job: Job,
): Promise<RecordDifference | undefined> {
  const [left, right] = [a, b].map((side) => (side.recordsPending ? undefined : side.contents.records));
  if (!left || !right || (a.entries.length > 0 && b.entries.length > 0)) return undefined;
  const found: RecordDifference = { a: left.summary().count, b: right.summary().count, different: 0 };
  const shared = Math.min(found.a, found.b);
  job.expect(Math.min(left.summary().bytes, right.summary().bytes));
  const note = (record: number): void => {
    found.different++;
    found.first ??= record;
  };
  for (let start = 0; start < shared;) {
    const end = endOfBatch(left, right, start, shared);
    if (end === start) {
      const hashOf = (records: RecordSet): Promise<string> =>
        sha256Of(recordRuns(records, start, start + 1), job, ({ length }) => length / 2);
      if ((await hashOf(left)) !== (await hashOf(right))) note(start);
      start++;
      continue;
    }
    const held: Uint8Array[] = [];
    for await (const batch of left.payloads(start, end)) for (const payload of batch) held.push(payload.slice());
    let index = 0;
    for await (const batch of right.payloads(start, end)) {
      for (const payload of batch) if (compareBytes(payload, held[index++]) !== 0) note(start + index - 1);
    }
    await job.step(sumOf(held, ({ length }) => length));
    start = end;
  }
  return found;
}

/** As many records as can be held at once. None if the first is too large, and must be streamed. */
function endOfBatch(left: RecordSet, right: RecordSet, start: number, limit: number): number {
  let end = start;
  for (let bytes = 0; end < limit; end++) {
    bytes += Math.max(left.place(end).length, right.place(end).length, MIN_RECORD_COST);
    if (bytes > BATCH_BYTES) break;
  }
  return end;
}
