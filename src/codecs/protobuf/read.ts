// The protobuf wire format: https://protobuf.dev/programming-guides/encoding/
import type { ByteRange } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import { entryOf } from '../../core/collections';
import { checkLimit, type LimitName } from '../../core/model/limits';
import { Cursor } from '../cursor';
import type { Window } from '../window';

export const WIRE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 } as const;
/** A tag and a length or varint take no more than this. */
export const MAX_FIELD_HEAD = 20;

/** `offset` and `length` give the value's bytes. `value` is set for varints. */
export interface Field extends ByteRange {
  number: number;
  wire: number;
  value: number;
}

/** Reads a field's tag and length, and leaves the cursor at its value (past it, for a varint). */
export function readFieldHead(cursor: Cursor): Field {
  const tag = cursor.size();
  const field = { number: Math.floor(tag / 8), wire: tag % 8, value: 0, offset: cursor.position, length: 0 };
  if (field.number === 0) cursor.corrupt('a field has the number 0');
  if (field.wire === WIRE.varint) {
    field.value = cursor.varint();
    field.length = cursor.position - field.offset;
  } else if (field.wire === WIRE.delimited) {
    field.length = cursor.size();
    field.offset = cursor.position;
  } else if (field.wire === WIRE.fixed64) field.length = 8;
  else if (field.wire === WIRE.fixed32) field.length = 4;
  else cursor.corrupt(`a field has the unknown wire type ${field.wire}`);
  return field;
}

/** Walks the fields of a message in a file, jumping over their values unread. Offsets are the file's. */
export async function* walkFields(window: Window, range: ByteRange, subject: string): AsyncGenerator<Field> {
  const end = range.offset + range.length;
  for (let position = range.offset; position < end;) {
    const cursor = await window.cursor(position, MAX_FIELD_HEAD, subject);
    const field = readFieldHead(cursor);
    field.offset += position;
    position = field.offset + field.length;
    if (position > end) cursor.corrupt('a field runs past the end of its message');
    yield field;
  }
}

/** A message that is small enough to hold, read by field number. An absent field has its default. */
export class Message {
  readonly #cursor: Cursor;
  readonly #fields = new Map<number, Field[]>();

  constructor(bytes: Uint8Array, subject: string) {
    const cursor = (this.#cursor = new Cursor(bytes, subject));
    for (let count = 1; cursor.remaining > 0; count++) {
      checkLimit('fields', count, subject);
      const field = readFieldHead(cursor);
      if (field.wire !== WIRE.varint) cursor.skip(field.length);
      entryOf(this.#fields, field.number, () => []).push(field);
    }
  }

  has(number: number): boolean {
    return this.#fields.has(number);
  }

  int(number: number): number {
    return this.#all(number, WIRE.varint).at(-1)?.value ?? 0;
  }

  /** A repeated varint field, packed or not. */
  ints(number: number): number[] {
    const values: number[] = [];
    for (const run of this.runs(number)) {
      for (const cursor = new Cursor(run, this.#cursor.subject); cursor.remaining > 0;) values.push(cursor.varint());
    }
    return values;
  }

  bytes(number: number): Uint8Array {
    return this.#delimited(number).at(-1) ?? new Uint8Array(0);
  }

  text(number: number): string {
    return decodeText(this.bytes(number));
  }

  message(number: number): Message {
    return new Message(this.bytes(number), this.#cursor.subject);
  }

  count(number: number): number {
    return this.#fields.get(number)?.length ?? 0;
  }

  messages(number: number, max: LimitName = 'tensors'): Message[] {
    return [...this.eachMessage(number, max)];
  }

  /** Parses one at a time. `max` is checked first, since an empty message takes two bytes in a file and hundreds here. */
  *eachMessage(number: number, max: LimitName = 'tensors'): Generator<Message> {
    checkLimit(max, this.count(number), this.#cursor.subject);
    for (const field of this.#all(number, WIRE.delimited))
      yield new Message(this.#bytesOf(field), this.#cursor.subject);
  }

  /** The value bytes of each occurrence. Joined, they are the packed form of a repeated number. */
  runs(number: number): Uint8Array[] {
    return (this.#fields.get(number) ?? []).map((field) => this.#bytesOf(field));
  }

  #delimited(number: number): Uint8Array[] {
    return this.#all(number, WIRE.delimited).map((field) => this.#bytesOf(field));
  }

  #bytesOf({ offset, length }: Field): Uint8Array {
    return this.#cursor.bytes.subarray(offset, offset + length);
  }

  #all(number: number, wire: number): Field[] {
    const fields = this.#fields.get(number) ?? [];
    if (fields.some((field) => field.wire !== wire)) this.#cursor.corrupt(`field ${number} has the wrong type`);
    return fields;
  }
}
