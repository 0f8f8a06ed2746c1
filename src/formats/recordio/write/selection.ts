// Goes through chosen records of a file that has been walked.
import { memorySource, type ByteSource } from '../../../core/io/byte-source';
import { sumOf } from '../../../core/collections';
import type { Note } from '../../../core/model/output';
import { counted } from '../../../core/text/humanize';
import type { Ranges } from '../../../core/model/records';
import type { RecordFile } from '../record-file';
import { HELD_BYTES } from './record-writer';

export function allOf(records: RecordFile): Ranges {
  return [[0, records.summary().count]];
}

export function* numbersIn(ranges: Ranges): Generator<number> {
  for (const [start, end] of ranges) for (let number = start; number < end; number++) yield number;
}

export function countIn(ranges: Ranges): number {
  return sumOf(ranges, ([start, end]) => end - start);
}

/** Small payloads are read many at a time, and large ones are streamed. Each is valid until the next is asked for. */
export async function* payloadsIn(records: RecordFile, ranges: Ranges): AsyncGenerator<[number, ByteSource]> {
  for (const [start, end] of ranges) {
    for (let number = start; number < end; number++) {
      let large = number;
      while (large < end && records.place(large).length <= HELD_BYTES) large++;
      for await (const batch of records.payloads(number, large)) {
        for (const bytes of batch) yield [number++, memorySource(records.file, bytes)];
      }
      if (large < end) yield [large, await records.payload(large)];
    }
  }
}

export function damageLoss(records: RecordFile): Note[] {
  const { damage } = records.storage();
  if (damage.length === 0) return [];
  const bytes = sumOf(damage, ({ length }) => length);
  const message = `${records.file} is damaged in ${counted(damage.length, 'place')}. The ${counted(bytes, 'byte')} there hold no whole record, and are left out.`;
  return [{ kind: 'loss', message }];
}
