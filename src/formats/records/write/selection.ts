// Goes through chosen records of a file that has been walked.
import { memorySource, type ByteSource } from '../../../core/io/byte-source';
import { sumOf } from '../../../core/collections';
import type { Note } from '../../../core/model/output';
import { fail } from '../../../core/model/problem';
import { counted, grouped, listed } from '../../../core/text/humanize';
import type { Ranges, RecordRow } from '../../../core/model/records';
import type { Parsed, Tool } from '../../writer';
import type { RECORD_OPTIONS } from '../options';
import type { WalkedFile } from '../walked-file';

/** A payload up to this size is read together with its neighbours. */
const BATCHED_BYTES = 2 ** 22;
const MAX_NAMED = 5;

export type RecordTool<File extends WalkedFile> = Tool<{ records: File }, Parsed<typeof RECORD_OPTIONS>>;

export function allOf(records: WalkedFile): Ranges {
  return [[0, records.summary().count]];
}

export function* numbersIn(ranges: Ranges): Generator<number> {
  for (const [start, end] of ranges) for (let number = start; number < end; number++) yield number;
}

export function countIn(ranges: Ranges): number {
  return sumOf(ranges, ([start, end]) => end - start);
}

/** Small payloads are read many at a time, and large ones are streamed. Each is valid until the next is asked for. */
export async function* payloadsIn(records: WalkedFile, ranges: Ranges): AsyncGenerator<[number, ByteSource]> {
  for (const [start, end] of ranges) {
    for (let number = start; number < end; number++) {
      let large = number;
      while (large < end && records.place(large).length <= BATCHED_BYTES) large++;
      for await (const batch of records.payloads(number, large)) {
        for (const bytes of batch) yield [number++, memorySource(records.file, bytes)];
      }
      if (large < end) yield [large, await records.payload(large)];
    }
  }
}

export async function* rowsIn(records: WalkedFile, ranges: Ranges, maxLabels: number): AsyncGenerator<RecordRow> {
  for (const number of numbersIn(ranges)) yield* await records.rows(number, number + 1, maxLabels);
}

export function damageLoss({ file, damage, compressionProblem }: WalkedFile): Note[] {
  const bytes = sumOf(damage, ({ length }) => length);
  const message = `${file} is damaged in ${counted(damage.length, 'place')}. The ${counted(bytes, 'byte')} there hold no whole record, and are left out.`;
  const messages = [
    ...(damage.length > 0 ? [message] : []),
    ...(compressionProblem ? [compressionProblem.message] : []),
  ];
  return messages.map((words) => ({ kind: 'loss', message: words }));
}

/** The records that a conversion of images passes over. */
export class LeftOut {
  count = 0;
  readonly #first: string[] = [];

  add(record: number): void {
    if (this.count++ < MAX_NAMED) this.#first.push(String(record));
  }

  refuseIfAll(ranges: Ranges, file: string): void {
    if (this.count === countIn(ranges)) fail('unsupported', `None of the chosen records of ${file} holds an image.`);
  }

  notes(): Note[] {
    const rest = this.count - this.#first.length;
    const which = listed(rest > 0 ? [...this.#first, `${grouped(rest)} more`] : this.#first, Infinity);
    return this.count > 0
      ? [{ kind: 'loss', message: `${counted(this.count, 'record')} left out for holding no image: ${which}.` }]
      : [];
  }
}
