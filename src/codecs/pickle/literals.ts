// How a pickle spells numbers and text.
import { decodeText, latin1Bytes, latin1Text } from '../../core/io/bytes';
import { utf8Text } from '../../core/text/element-text';
import { fail } from '../../core/model/problem';
import { Cursor } from '../cursor';
import { PyObject, type PyValue } from './values';

/** Printing a longer integer takes more than linear time. */
const MAX_INTEGER_BYTES = 1024;
const NEWLINE = 10;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function narrowed(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function fromHex(digits: string): string {
  return String.fromCodePoint(Math.min(Number.parseInt(digits, 16), 0x10ffff));
}

/** Python 2 had one type for text and for bytes. */
export function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  return utf8Text(bytes) ?? bytes;
}

/** Running past the end is `truncated`: a pickle does not declare its length, so the caller may have more to give. */
export class PickleCursor extends Cursor {
  /** Where these bytes begin in their source. */
  readonly base: number;
  /** Once it has run out: how many bytes it would need at least. */
  needed: number | undefined;

  constructor(bytes: Uint8Array, subject: string, base = 0) {
    super(bytes, subject);
    this.base = base;
  }

  /** The position in the source. */
  get offset(): number {
    return this.base + this.position;
  }

  override skip(length: number): number {
    if (length <= this.remaining) return super.skip(length);
    this.needed = this.position + length;
    return fail('truncated', `${this.subject} is cut short or damaged: it ends too soon.`);
  }

  /** ASCII, which nearly all names are, is quicker without a decoder. */
  override text(length: number): string {
    const bytes = this.take(length);
    if (length > 32) return decodeText(bytes);
    let text = '';
    for (const byte of bytes) {
      if (byte > 0x7f) return decodeText(bytes);
      text += String.fromCharCode(byte);
    }
    return text;
  }

  length64(): number {
    return Number(this.bigU64());
  }

  bigEndianF64(): number {
    return new DataView(this.bytes.buffer, this.bytes.byteOffset + this.skip(8)).getFloat64(0);
  }

  /** Little-endian two's complement. */
  integer(length: number): PyValue {
    const bytes = this.take(length);
    if (length > MAX_INTEGER_BYTES) return new PyObject('builtins.int', [bytes]);
    const unsigned = bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
    return narrowed(BigInt.asIntN(8 * length, unsigned));
  }

  line(): string {
    return decodeText(this.#lineBytes());
  }

  integerLine(): PyValue {
    const text = this.line();
    if (text === '00' || text === '01') return text === '01';
    return /^-?\d{1,4300}L?$/.test(text)
      ? narrowed(BigInt(text.replace('L', '')))
      : this.corrupt('a number is not one');
  }

  floatLine(): number {
    const text = this.line();
    const value = Number(text.replace('inf', 'Infinity'));
    return text === 'nan' || (text !== '' && !Number.isNaN(value)) ? value : this.corrupt('a number is not one');
  }

  /** Python 2's `repr` of a string. */
  quotedLine(): string | Uint8Array {
    const unescape = (_: string, code: string): string =>
      code.length > 1 ? fromHex(code.slice(1)) : (ESCAPES[code] ?? code);
    return textOrBytes(
      latin1Bytes(
        this.line()
          .slice(1, -1)
          .replace(/\\(x[\da-f]{2}|.)/gi, unescape),
      ),
    );
  }

  /** Python's `raw-unicode-escape`. */
  unicodeLine(): string {
    return latin1Text(this.#lineBytes()).replace(/\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}/g, (code) =>
      fromHex(code.slice(2)),
    );
  }

  #lineBytes(): Uint8Array {
    const end = this.bytes.indexOf(NEWLINE, this.position);
    return this.take((end < 0 ? this.bytes.length : end) + 1 - this.position).subarray(0, -1);
  }
}
