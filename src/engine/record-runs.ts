import type { Elements } from '../core/elements';
import type { RecordSet } from '../core/records';

const MOST_HELD_BYTES = 2 ** 20;

/** Records to be hashed. A large one is streamed, behind the length that a held one is given for its hash. */
export async function* recordRuns(records: RecordSet, start: number, end: number): AsyncGenerator<Elements> {
  let from = start;
  for (let record = start; record < end; record++) {
    if (records.place(record).length <= MOST_HELD_BYTES) continue;
    yield* records.payloads(from, record);
    const payload = await records.payload(record);
    yield new Uint8Array(BigUint64Array.of(BigInt(payload.size)).buffer);
    yield* payload.stream(0, payload.size);
    from = record + 1;
  }
  yield* records.payloads(from, end);
}
