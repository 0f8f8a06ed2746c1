import type { ByteRange } from '../../core/io/byte-source';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import type { Elements } from '../../core/tensor/elements';
import { checkLimit } from '../../core/model/limits';
import { grouped } from '../../core/text/humanize';
import type { Decoder } from '../../core/tensor/plain-slice';
import { firstIndex } from '../../core/search';
import { Cursor } from '../cursor';
import { MAX_FIELD_HEAD, readFieldHead, WIRE } from './read';
import { decodeVarints } from './varints';
import { Window } from '../window';

const WINDOW_BYTES = 2 ** 18;
const MIN_WINDOW_BYTES = 2 ** 12;
const BATCH = 2 ** 14;

/** A tensor's values as a repeated protobuf field: packed or not, in one run or many, among other fields. */
export interface RepeatedField {
  /** The message that holds the field. */
  message: ByteRange;
  number: number;
  dtype: DType;
  count: number;
  subject: string;
}

/** A place from which decoding can go on. */
interface Mark {
  element: number;
  position: number;
  /** The end of the run of values that `position` is in, or at most `position` between fields. */
  runEnd: number;
}

/** Whether the wire holds this type as its plain bytes. All other numbers are varints. */
export function isFixedWidth(dtype: DType): boolean {
  return dtype === 'float32' || dtype === 'float64' || kindOf(dtype) === 'complex';
}

/** Such values can only be read from their start, so the decoder remembers marks on the way, and where it stopped. */
export function repeatedFieldDecoder(field: RepeatedField): Decoder {
  const { offset, length } = field.message;
  const marks: Mark[] = [{ element: 0, position: offset, runEnd: offset }];
  let [latest] = marks;
  return async function* (source, start, end) {
    const marked = marks[firstIndex(marks.length, (index) => marks[index].element > start) - 1];
    const from = latest.element <= start && latest.element > marked.element ? latest : marked;
    // The window passes the end of a short read by only a share of that read.
    const expected = ((end - from.element) * length) / Math.max(field.count, 1);
    const step = Math.min(MIN_WINDOW_BYTES + Math.ceil(expected / 8), WINDOW_BYTES);
    const reader = new FieldReader(field, new Window(source, step, offset + length), { ...from });
    const { mark } = reader;
    while (mark.element < end) {
      const skipping = mark.element < start;
      const elements = await reader.read(Math.min(BATCH, (skipping ? start : end) - mark.element));
      const last = marks[marks.length - 1];
      if (mark.element >= last.element + BATCH || mark.position >= last.position + WINDOW_BYTES)
        marks.push({ ...mark });
      if (!skipping) yield elements;
    }
    latest = { ...mark };
    if (end === field.count && (await reader.nextRun())) reader.miscounted('more');
  };
}

class FieldReader {
  readonly mark: Mark;
  readonly #field: RepeatedField;
  readonly #window: Window;
  #numbers = new Uint8Array(0);

  constructor(field: RepeatedField, window: Window, mark: Mark) {
    this.#field = field;
    this.#window = window;
    this.mark = mark;
  }

  /** Up to `count` elements: fewer only where strings are long. Numbers are valid until the next call. */
  async read(count: number): Promise<Elements> {
    const { dtype } = this.#field;
    if (dtype === 'string') return this.#readStrings(count);
    const { mark } = this;
    const length = count * bytesOf(dtype);
    if (this.#numbers.length < length) this.#numbers = new Uint8Array(length);
    const out = this.#numbers.subarray(0, length);
    for (let filled = 0; filled < out.length;) {
      if (!(await this.nextRun())) this.miscounted('fewer');
      const at = await this.#window.load(mark.position, MAX_FIELD_HEAD);
      const run = this.#window.bytes.subarray(at, at + mark.runEnd - mark.position);
      const cursor = new Cursor(run, this.#field.subject);
      if (isFixedWidth(dtype)) {
        out.set(cursor.take(Math.min(run.length, out.length - filled)), filled);
        filled += cursor.position;
      } else filled += decodeVarints(cursor, dtype, out.subarray(filled), mark.position + run.length < mark.runEnd);
      mark.position += cursor.position;
    }
    mark.element += count;
    return out;
  }

  async #readStrings(count: number): Promise<Uint8Array[]> {
    const { mark } = this;
    const strings: Uint8Array[] = [];
    for (const stop = mark.position + WINDOW_BYTES; strings.length < count && mark.position < stop;) {
      if (!(await this.nextRun())) this.miscounted('fewer');
      const length = mark.runEnd - mark.position;
      checkLimit('itemBytes', length, this.#field.subject);
      const at = await this.#window.load(mark.position, length);
      strings.push(this.#window.bytes.slice(at, at + length));
      mark.position = mark.runEnd;
    }
    mark.element += strings.length;
    return strings;
  }

  /** Moves to the next value. False at the end of the message. */
  async nextRun(): Promise<boolean> {
    const { mark } = this;
    const { message, number, dtype, subject } = this.#field;
    const end = message.offset + message.length;
    while (mark.position >= mark.runEnd) {
      if (mark.position >= end) return false;
      const cursor = await this.#window.cursor(mark.position, MAX_FIELD_HEAD, subject);
      const head = readFieldHead(cursor);
      const fieldEnd = mark.position + head.offset + head.length;
      if (fieldEnd > end) cursor.corrupt('a field runs past the end of its message');
      if (head.number !== number) {
        mark.position = fieldEnd;
        continue;
      }
      if (head.wire !== WIRE.delimited && head.wire !== unpackedWire(dtype))
        cursor.corrupt('values have the wrong type');
      mark.position += head.offset;
      mark.runEnd = fieldEnd;
      if (dtype === 'string') break;
    }
    return true;
  }

  miscounted(how: 'more' | 'fewer'): never {
    const { subject, count } = this.#field;
    return new Cursor(this.#window.bytes, subject).corrupt(
      `it has ${how} values than the ${grouped(count)} of its shape`,
    );
  }
}

function unpackedWire(dtype: DType): number {
  if (dtype === 'string') return WIRE.delimited;
  if (!isFixedWidth(dtype)) return WIRE.varint;
  return dtype === 'float32' || dtype === 'complex64' ? WIRE.fixed32 : WIRE.fixed64;
}
