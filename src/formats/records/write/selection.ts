// Goes through chosen records of a file that has been walked.
import { memorySource, type ByteSource } from '../../../core/io/byte-source';
import { sumOf } from '../../../core/collections';
import type { Ranges, RecordItem, RecordSet } from '../../../core/model/records';
import type { Parsed, Tool } from '../../writer';
import type { Dataset } from '../dataset';
import type { RECORD_OPTIONS } from '../options';
import type { WalkedFile } from '../walked-file';

/** A payload up to this size is read together with its neighbours. */
const BATCHED_BYTES = 2 ** 22;

export type RecordTool<File extends WalkedFile> = Tool<{ records: Dataset<File> }, Parsed<typeof RECORD_OPTIONS>>;

export type RecordRequest<File extends WalkedFile> = Parameters<RecordTool<File>['plan']>[0];

export function allOf(records: Dataset): Ranges {
  return [[0, records.summary().count]];
}

export function* numbersIn(ranges: Ranges): Generator<number> {
  for (const [start, end] of ranges) for (let number = start; number < end; number++) yield number;
}

export function countIn(ranges: Ranges): number {
  return sumOf(ranges, ([start, end]) => end - start);
}

/** The same records, with each large one in a range of its own. */
export function* bySize(records: Dataset, ranges: Ranges): Generator<[start: number, end: number, isLarge: boolean]> {
  for (const [start, end] of ranges) {
    for (let number = start; number < end;) {
      let large = number;
      while (large < end && records.place(large).length <= BATCHED_BYTES) large++;
      if (large > number) yield [number, large, false];
      if (large < end) yield [large, large + 1, true];
      number = large + 1;
    }
  }
}

/** Small payloads are read many at a time, and large ones are streamed. Each is valid until the next is asked for. */
export async function* payloadsIn(records: Dataset, ranges: Ranges): AsyncGenerator<[number, ByteSource]> {
  for (const [start, end, isLarge] of bySize(records, ranges)) {
    let number = start;
    if (isLarge) yield [start, await records.payload(start)];
    else {
      for await (const batch of records.payloads(start, end))
        for (const bytes of batch) yield [number++, memorySource(records.file, bytes)];
    }
  }
}

export async function* itemsIn(records: RecordSet, ranges: Ranges): AsyncGenerator<RecordItem[]> {
  for (const [start, end] of ranges) yield* records.items(start, end);
}
