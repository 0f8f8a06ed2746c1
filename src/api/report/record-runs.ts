import type { Elements } from '../../core/tensor/elements';
import type { RecordSet } from '../../core/model/records';

const MAX_HELD_BYTES = 2 ** 20;

/** Records to be hashed. A large one is streamed, behind the length that a held one is given for its hash. */
export async function* recordRuns(records: RecordSet, start: number, end: number): AsyncGenerator<Elements> {
  let from = start;
  for (let record = start; record < end; record++) {
    if (records.place(record).length <= MAX_HELD_BYTES) continue;
    yield* records.payloads(from, record);
    const payload = await records.payload(record);
    yield new Uint8Array(BigUint64Array.of(BigInt(payload.size)).buffer);
    yield* payload.stream(0, payload.size);
    from = record + 1;
  }
  yield* records.payloads(from, end);
}
