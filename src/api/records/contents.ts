import type { Job } from '../../core/io/job';
import type { RecordSet } from '../../core/model/records';

/** Unwanted records up to this far apart are read through, which costs less than a new read. */
const MAX_GAP_BYTES = 2 ** 16;

export function allNumbers(records: RecordSet): Uint32Array {
  const numbers = new Uint32Array(records.summary().walked);
  for (let number = 0; number < numbers.length; number++) numbers[number] = number;
  return numbers;
}

/** Shows `visit` the payload of each of these records, which ascend. A payload is valid only during the call. */
export async function visitPayloads(
  records: RecordSet,
  numbers: Uint32Array,
  job: Job,
  visit: (record: number, payload: Uint8Array) => void,
): Promise<void> {
  const follows = (at: number): boolean =>
    numbers[at] === numbers[at - 1] + 1 ||
    (records.fileOf(numbers[at]) === records.fileOf(numbers[at - 1]) &&
      records.place(numbers[at]).offset - records.place(numbers[at - 1] + 1).offset <= MAX_GAP_BYTES);
  job.expect(numbers.reduce((sum, number) => sum + records.place(number).length, 0));
  for (let next = 0; next < numbers.length;) {
    let end = next + 1;
    while (end < numbers.length && follows(end)) end++;
    let record = numbers[next];
    for await (const batch of records.payloads(record, numbers[end - 1] + 1)) {
      let bytes = 0;
      for (const payload of batch) {
        if (record++ !== numbers[next]) continue;
        visit(numbers[next++], payload);
        bytes += payload.length;
      }
      await job.step(bytes);
    }
  }
}

const STEP_ITEMS = 2 ** 16;

/** Goes through `count` items in stretches, between which the job can be cancelled. */
export async function inSteps(count: number, job: Job, work: (start: number, end: number) => void): Promise<void> {
  for (let start = 0; start < count; start += STEP_ITEMS) {
    const end = Math.min(count, start + STEP_ITEMS);
    work(start, end);
    await job.step(end - start);
  }
}
