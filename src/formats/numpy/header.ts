// The header of a .npy file: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
import { Cursor } from '../../codecs/cursor';
import { checkedShape, type Shape } from '../../core/model/box';
import { readBytes, readUpTo, type ByteSource } from '../../core/io/byte-source';
import { decodeText, hasMagic, latin1Bytes, roundUp } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';
import { NPY_MAGIC } from './probe';

const ALIGNMENT = 64;
const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|\S/gs;

export interface NpyHeader {
  /** A type such as `<f4`, or the source text of a list of fields. */
  descr: string;
  fortranOrder: boolean;
  shape: Shape;
  dataStart: number;
}

/** `subject` names the array's file or member. */
export async function readNpyHeader(source: ByteSource, subject: string): Promise<NpyHeader> {
  const cursor = new Cursor(await readUpTo(source, 0, 12), `The header of ${subject}`);
  if (!hasMagic(cursor.take(NPY_MAGIC.length), NPY_MAGIC)) cursor.corrupt('it does not begin as a NumPy array does');
  const [major, minor] = [cursor.u8(), cursor.u8()];
  if (major < 1 || major > 3) {
    fail('unsupported', `${subject} has .npy version ${major}.${minor}. Only 1 to 3 are read.`, { file: source.path });
  }
  const length = major === 1 ? cursor.u16() : cursor.u32();
  checkLimit('headerBytes', length, cursor.subject);
  const bytes = await readBytes(source, cursor.position, length);
  const fields = dictFields(major === 3 ? decodeText(bytes) : new TextDecoder('latin1').decode(bytes), cursor);

  const descr = fields.get('descr') ?? cursor.corrupt('it has no descr');
  const order = fields.get('fortran_order');
  if (order !== 'True' && order !== 'False') cursor.corrupt('fortran_order is neither True nor False');
  const lengths = /^\((.*?),?\)$/.exec(fields.get('shape') ?? '')?.[1] ?? cursor.corrupt('it has no shape');
  // Python 2 wrote an L after a long integer.
  const shape = lengths === '' ? [] : lengths.split(',').map((text) => Number(/^(\d+)L?$/.exec(text)?.[1]));
  return {
    descr: unquoted(descr),
    fortranOrder: order === 'True',
    shape: checkedShape(shape, subject),
    dataStart: cursor.position + length,
  };
}

function unquoted(literal: string): string {
  return literal.replace(/^u?(['"])(.*)\1$/s, '$2');
}

/** Splits a Python dict literal into its keys and the source text of its values, without spaces. */
function dictFields(text: string, cursor: Cursor): Map<string, string> {
  const fields = new Map<string, string>();
  let depth = 0;
  let key = '';
  let pending = '';
  if (!/^\s*\{/.test(text)) cursor.corrupt('it is not a Python dict');
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "'" || token === '"') break;
    if (')]}'.includes(token)) depth--;
    if (depth === 1 && token === ':') [key, pending] = [unquoted(pending), ''];
    else if (depth === 0 ? token === '}' : depth === 1 && token === ',') {
      if (pending) fields.set(key, pending);
      if (depth === 0) return fields;
      pending = '';
    } else if (depth > 0) pending += token;
    if ('([{'.includes(token)) checkLimit('nesting', ++depth, cursor.subject);
  }
  return cursor.corrupt('its dict has no end');
}

/** Version 1.0, for row-major data. */
export function buildNpyHeader(descr: string, shape: Shape): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const before = NPY_MAGIC.length + 4;
  const length = roundUp(before + dict.length + 1, ALIGNMENT) - before;
  const text = `${NPY_MAGIC}${String.fromCharCode(1, 0, length & 0xff, length >> 8)}${dict.padEnd(length - 1)}\n`;
  return latin1Bytes(text);
}

export function holdsObjects(descr: string): boolean {
  return /^.?O/.test(descr);
}

/** What an array of a type that is not decoded holds. */
export function explainDescr(descr: string): string {
  if (descr.startsWith('[')) return 'records with named fields, which are not decoded';
  if (holdsObjects(descr)) return 'Python objects with no array among them. Their values are in the metadata';
  if (/^.?V/.test(descr))
    return `untyped bytes (${descr}). NumPy saves bfloat16 and float8 so, and does not record which`;
  return `the type ${descr}, which is not decoded`;
}
