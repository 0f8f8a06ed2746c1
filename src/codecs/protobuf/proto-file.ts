import { Cursor } from '../cursor';
import { Message, walkFields, WIRE, type Field } from './read';
import { Window } from '../window';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';

const WINDOW_BYTES = 16 * 1024;
/** Ten bytes for each of more dimensions than any limit allows. */
const MAX_SHAPE_BYTES = 4096;

/** A file that is one protobuf message, and may be cut short. */
export class ProtoFile {
  readonly source: ByteSource;
  readonly #window: Window;

  constructor(source: ByteSource) {
    this.source = source;
    this.#window = new Window(source, WINDOW_BYTES);
  }

  corrupt(reason: string): never {
    const file = this.source.path;
    return fail('corrupt', `${file} is damaged: ${reason}.`, { file });
  }

  isCut({ offset, length }: ByteRange): boolean {
    return offset + length > this.source.size;
  }

  /** The fields of a message, or of the outermost one, as far as the file goes. The last may be cut. */
  async *fields(message?: Field): AsyncGenerator<Field> {
    const { path, size } = this.source;
    if (message) this.#expectBytes(message);
    const range = message ?? { offset: 0, length: Number.MAX_SAFE_INTEGER };
    if (range.offset >= size) return;
    for await (const field of walkFields(this.#window, range, path)) {
      yield field;
      if (field.offset + field.length >= size) return;
    }
  }

  async text(field: Field): Promise<string> {
    return (await this.#cursor(field)).text(field.length);
  }

  /** A message that is small enough to hold. */
  async message(field: Field): Promise<Message> {
    return new Message((await this.#cursor(field)).bytes.slice(0, field.length), this.source.path);
  }

  /** Adds one occurrence of a `dims` field, packed or not, to a shape. */
  async addDims(field: Field, dims: number[]): Promise<void> {
    if (field.wire === WIRE.varint) dims.push(field.value);
    else {
      const packed = await this.#cursor({ ...field, length: Math.min(field.length, MAX_SHAPE_BYTES) });
      for (const cursor = new Cursor(packed.bytes.subarray(0, field.length), packed.subject); cursor.remaining > 0;) {
        dims.push(cursor.varint());
      }
    }
    checkLimit('rank', dims.length, `A tensor in ${this.source.path}`);
  }

  #cursor(field: Field): Promise<Cursor> {
    this.#expectBytes(field);
    checkLimit('itemBytes', field.length, `A field of ${this.source.path}`);
    return this.#window.cursor(field.offset, field.length, this.source.path);
  }

  #expectBytes({ number, wire }: Field): void {
    if (wire !== WIRE.delimited) this.corrupt(`field ${number} has the wrong type`);
  }
}
