// Sorts record numbers in typed arrays, in steps. Ties stay in file order, and records without a value come last.
import type { Job } from '../../core/io/job';
import { folded } from '../../core/text/filter-terms';
import { fail } from '../../core/model/problem';
import { SHOWN_TEXT_BYTES, type RecordSet } from '../../core/model/records';
import { byteSize } from '../../core/text/humanize';
import { inSteps, visitPayloads } from './contents';

export interface RecordSort {
  column: 'number' | 'key' | 'length' | 'labels' | 'name' | 'text';
  descending: boolean;
}

const MAX_TEXT_BYTES = 2 ** 30;
const DIGITS = 4;

/** `numbers` ascend, and are left as they are. */
export async function sortRecords(
  records: RecordSet,
  numbers: Uint32Array,
  { column, descending }: RecordSort,
  job: Job,
): Promise<Uint32Array> {
  if (column === 'number') return descending ? numbers.toReversed() : numbers;
  if (column === 'length') return byNumber(numbers, (record) => records.place(record).length, descending, job);
  const labelOf = column === 'labels' ? await records.firstLabels(job) : undefined;
  if (labelOf && !records.summary().hasTextLabels)
    return byNumber(numbers, (record) => Number(labelOf(record)), descending, job);
  if (column === 'key' && !records.summary().hasWordKeys)
    return byNumber(numbers, (record) => Number(records.keyOf(record)), descending, job);

  const texts = new SortTexts(records.summary().walked);
  if (column === 'name') {
    const wanted = new Uint8Array(records.summary().walked);
    for (const record of numbers) wanted[record] = 1;
    await records.visitNames(job, (record, name) => wanted[record] === 1 && texts.set(record, name));
  } else if (column === 'text') {
    const decoder = new TextDecoder();
    await visitPayloads(records, numbers, job, (record, payload) =>
      texts.set(record, decoder.decode(payload.subarray(0, SHOWN_TEXT_BYTES))),
    );
  } else {
    job.expect(numbers.length);
    await inSteps(numbers.length, job, (start, end) => {
      for (const record of numbers.subarray(start, end)) {
        const text = labelOf ? labelOf(record) : records.keyOf(record);
        texts.set(record, typeof text === 'string' ? text : '');
      }
    });
  }
  return mergeSorted(numbers, (a, b) => texts.compare(a, b, descending ? -1 : 1), job);
}

/** A radix sort, by 16 bits of a float64 at a time. Whole numbers share most of theirs, and those passes are left out. */
async function byNumber(
  numbers: Uint32Array,
  valueOf: (record: number) => number,
  descending: boolean,
  job: Job,
): Promise<Uint32Array> {
  const { length } = numbers;
  const values = new Float64Array(length);
  const digits = new Uint16Array(values.buffer);
  const counts = new Uint32Array(DIGITS << 16);
  job.expect((1 + DIGITS) * length);
  await inSteps(length, job, (start, end) => {
    for (let at = start; at < end; at++) {
      const value = valueOf(numbers[at]);
      // Adding 0 makes -0 plain.
      values[at] = (descending ? -value : value) + 0;
      const isNegative = values[at] < 0;
      for (let digit = 0; digit < DIGITS; digit++) {
        const place = DIGITS * at + digit;
        // Negative numbers count downwards, and must come before the others.
        if (Number.isNaN(value)) digits[place] = digit === DIGITS - 1 ? 0xffff : 0;
        else digits[place] ^= isNegative ? 0xffff : digit === DIGITS - 1 ? 0x8000 : 0;
        counts[(digit << 16) + digits[place]]++;
      }
    }
  });
  let [from, to] = [numbers.map((_, at) => at), new Uint32Array(length)];
  for (let digit = 0; digit < DIGITS; digit++) {
    const places = counts.subarray(digit << 16, (digit + 1) << 16);
    if (places.includes(length)) {
      await job.step(length);
      continue;
    }
    for (let value = 0, sum = 0; value < places.length; value++) places[value] = (sum += places[value]) - places[value];
    const [source, target] = [from, to];
    await inSteps(length, job, (start, end) => {
      for (let at = start; at < end; at++) target[places[digits[DIGITS * source[at] + digit]]++] = source[at];
    });
    [from, to] = [target, source];
  }
  for (let at = 0; at < length; at++) from[at] = numbers[from[at]];
  return from;
}

/** The built-in sort could be neither followed nor cancelled. */
async function mergeSorted(
  numbers: Uint32Array,
  compare: (a: number, b: number) => number,
  job: Job,
): Promise<Uint32Array> {
  const { length } = numbers;
  let [from, to] = [numbers.slice(), new Uint32Array(length)];
  job.expect(length * Math.ceil(Math.log2(length || 1)));
  for (let width = 1; width < length; width *= 2) {
    const [source, target] = [from, to];
    let [left, middle, right, last] = [0, 0, 0, 0];
    let inOrder = false;
    await inSteps(length, job, (start, end) => {
      for (let at = start; at < end; at++) {
        if (at === last) {
          left = at;
          right = middle = Math.min(at + width, length);
          last = Math.min(middle + width, length);
          inOrder = middle === last || compare(source[middle - 1], source[middle]) <= 0;
        }
        const takesLeft = left < middle && (inOrder || right === last || compare(source[left], source[right]) <= 0);
        target[at] = source[takesLeft ? left++ : right++];
      }
    });
    [from, to] = [target, source];
  }
  return from;
}

/** A text for each record, in one buffer, and spelled so that the order of its bytes puts `img2` before `IMG10`. */
class SortTexts {
  readonly #starts: Uint32Array;
  readonly #ends: Uint32Array;
  readonly #encoder = new TextEncoder();
  #bytes = new Uint8Array(2 ** 16);
  #used = 0;

  constructor(count: number) {
    this.#starts = new Uint32Array(count);
    this.#ends = new Uint32Array(count);
  }

  set(record: number, text: string): void {
    const spelled = folded(text).replace(
      /0*(\d+)/g,
      (_, digits: string) => `0${String.fromCharCode(digits.length)}${digits}`,
    );
    const room = this.#used + 3 * spelled.length;
    if (room > MAX_TEXT_BYTES)
      fail('limit', `Sorting would hold over ${byteSize(MAX_TEXT_BYTES)} of text. Filter the records first.`);
    if (room > this.#bytes.length) {
      const larger = new Uint8Array(Math.min(MAX_TEXT_BYTES, Math.ceil(1.5 * room)));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#starts[record] = this.#used;
    this.#used += this.#encoder.encodeInto(spelled, this.#bytes.subarray(this.#used)).written;
    this.#ends[record] = this.#used;
  }

  compare(a: number, b: number, direction: number): number {
    const bytes = this.#bytes;
    const startA = this.#starts[a];
    const startB = this.#starts[b];
    const lengthA = this.#ends[a] - startA;
    const lengthB = this.#ends[b] - startB;
    const shared = Math.min(lengthA, lengthB);
    if (shared === 0) return lengthB - lengthA;
    for (let at = 0; at < shared; at++) {
      if (bytes[startA + at] !== bytes[startB + at]) return direction * (bytes[startA + at] - bytes[startB + at]);
    }
    return direction * (lengthA - lengthB);
  }
}
