import { decodeText } from '../core/io/bytes';
import { fail } from '../core/model/problem';

/** Reads little-endian values from bytes in memory. Running past the end is a problem that names `subject`. */
export class Cursor {
  readonly bytes: Uint8Array;
  /** What the bytes are, as the start of a sentence: "The index of model.ckpt". */
  readonly subject: string;
  position: number;
  #view: DataView | undefined;

  constructor(bytes: Uint8Array, subject: string, position = 0) {
    this.bytes = bytes;
    this.subject = subject;
    this.position = position;
  }

  get remaining(): number {
    return this.bytes.length - this.position;
  }

  corrupt(reason: string): never {
    return fail('corrupt', `${this.subject} is damaged: ${reason}.`);
  }

  /** Moves past `length` bytes, and returns where they begin. */
  skip(length: number): number {
    if (!(length >= 0 && length <= this.remaining)) this.corrupt('a value runs past its end');
    return (this.position += length) - length;
  }

  take(length: number): Uint8Array {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  text(length: number): string {
    return decodeText(this.take(length));
  }

  get #data(): DataView {
    return (this.#view ??= new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length));
  }

  u8(): number {
    return this.bytes[this.skip(1)];
  }

  u16(): number {
    return this.#data.getUint16(this.skip(2), true);
  }

  u32(): number {
    return this.#data.getUint32(this.skip(4), true);
  }

  i32(): number {
    return this.#data.getInt32(this.skip(4), true);
  }

  f32(): number {
    return this.#data.getFloat32(this.skip(4), true);
  }

  bigU64(): bigint {
    return this.#data.getBigUint64(this.skip(8), true);
  }

  /** A 64-bit two's complement varint. Beyond 2^53 it is rounded, which no valid size or offset reaches. */
  varint(): number {
    let value = 0;
    for (let count = 0, scale = 1; count < 7; count++, scale *= 128) {
      const byte = this.u8();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    let wide = BigInt(value);
    for (let shift = 49n; shift < 70n; shift += 7n) {
      const byte = this.u8();
      wide |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return Number(BigInt.asIntN(64, wide));
    }
    return this.corrupt('a number is longer than ten bytes');
  }

  /** A varint that is a length or an offset. */
  size(): number {
    const value = this.varint();
    return value >= 0 && Number.isSafeInteger(value) ? value : this.corrupt('a length is impossible');
  }
}
