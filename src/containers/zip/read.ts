// Reads a zip from its directory: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT
// A general library would read every member's header to list offsets. Here that waits until a member is opened.
import { readBytes, subSource, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { decodeText, uint32At } from '../../core/io/bytes';
import { checkLimit, limit } from '../../core/model/limits';
import { error, fail } from '../../core/model/problem';
import type { StoredChecksum } from '../../codecs/checksum';
import { Cursor } from '../../codecs/cursor';
import type { Deflated } from '../deflated';
import { ZIP_RECORD_BYTES, ZIP_SIGNATURES } from './probe';

const { local: LOCAL_BYTES, end64: END64_BYTES, locator64: LOCATOR_BYTES, end: END_BYTES } = ZIP_RECORD_BYTES;
/** The end record is followed by a comment of up to 65,535 bytes, but nearly always by none. */
const TAIL_SIZES = [1024, LOCATOR_BYTES + END_BYTES + 0xffff];
const METHODS = { stored: 0, deflated: 8 };

/** Offsets are those of the source that was given to `readZip`, even where the zip is only a part of it. */
export interface Zip {
  members: ZipMember[];
  /** The directory and the end records. */
  directory: ByteRange;
  /** From the first member to the last end record. Absent if the zip is cut short. */
  extent?: ByteRange;
}

export interface ZipMember {
  name: string;
  /** Of the contents. */
  size: number;
  /** Of the bytes in the file. */
  storedSize: number;
  compressed: boolean;
  crc: number;
  /** Where its local header begins. The data follows shortly. */
  offset: number;
  /** Reads the local header, the first time only. Throws a ProblemError if the contents cannot be had. */
  open(): Promise<ZipContents>;
}

export interface ZipContents {
  /** The contents, inflated if need be. */
  source: ByteSource;
  /** Where the stored bytes lie. */
  range: ByteRange;
  /** Covers all of `source`, for `checkedValues` and `verifyChecksum`. */
  checksum: StoredChecksum;
}

export interface Entry extends Omit<ZipMember, 'open' | 'compressed'> {
  method: number;
  encrypted: boolean;
}

/** Lists the zip that fills `range` of a file. */
export async function readZip(file: ByteSource, range: ByteRange = { offset: 0, length: file.size }): Promise<Zip> {
  const source = subSource(file, range);
  const subject = `The zip directory of ${file.path}`;
  const { offset, length, end } = await findDirectory(source, subject);
  checkLimit('headerBytes', length, subject);
  const cursor = new Cursor(await readBytes(source, offset, length), subject);
  const memberFor = memberMaker(source, range.offset);
  const members: ZipMember[] = [];
  while (cursor.remaining > 0) members.push(memberFor(readEntry(cursor)));
  const directory = { offset: range.offset + offset, length: source.size - offset };
  const start = members.reduce((first, member) => Math.min(first, member.offset), directory.offset);
  return { members, directory, extent: { offset: start, length: range.offset + end - start } };
}

/** `base` is where the zip begins in its file. */
export function memberMaker(zip: ByteSource, base: number): (entry: Entry) => ZipMember {
  let loaded: Promise<Deflated> | undefined;
  const deflated = (): Promise<Deflated> =>
    (loaded ??= import('../deflated').then(({ Deflated }) => new Deflated(zip.size)));
  return (entry) => {
    const { name, size, storedSize, crc } = entry;
    let contents: ZipContents | undefined;
    return {
      name,
      size,
      storedSize,
      crc,
      compressed: entry.method !== METHODS.stored,
      offset: base + entry.offset,
      open: async () => (contents ??= await openEntry(zip, base, entry, deflated)),
    };
  };
}

/** `end` is where the end records stop, if they follow the directory as they should. */
async function findDirectory(source: ByteSource, subject: string): Promise<ByteRange & { end: number }> {
  for (const wanted of TAIL_SIZES) {
    const start = Math.max(0, source.size - wanted);
    const tail = await readBytes(source, start, source.size - start);
    for (let at = tail.length - END_BYTES; at >= (start > 0 ? LOCATOR_BYTES : 0); at--) {
      if (uint32At(tail, at) !== ZIP_SIGNATURES.end) continue;
      const wide = at >= LOCATOR_BYTES && uint32At(tail, at - LOCATOR_BYTES) === ZIP_SIGNATURES.locator64;
      const directory = wide
        ? await readEnd64(source, u64(new Cursor(tail, subject, at - 12)), subject)
        : { length: uint32At(tail, at + 12), offset: uint32At(tail, at + 16) };
      const comment = new Cursor(tail, subject, at + END_BYTES - 2).u16();
      const end = directory.offset + directory.length + (wide ? END64_BYTES + LOCATOR_BYTES : 0) + END_BYTES + comment;
      if (directory.offset + directory.length <= start + at) return { ...directory, end };
    }
  }
  const message = `${source.path} is incomplete: it begins as a zip archive, but the directory at its end is missing. Copy or download it again.`;
  return fail('truncated', message, { file: source.path, offset: source.size });
}

async function readEnd64(source: ByteSource, offset: number, subject: string): Promise<ByteRange> {
  const cursor = new Cursor(await readBytes(source, offset, END64_BYTES), subject);
  if (cursor.u32() !== ZIP_SIGNATURES.end64) cursor.corrupt('its zip64 record is not where it should be');
  cursor.position = 40;
  return { length: u64(cursor), offset: u64(cursor) };
}

function u64(cursor: Cursor): number {
  const value = Number(cursor.bigU64());
  return Number.isSafeInteger(value) ? value : cursor.corrupt('a size is impossible');
}

function readEntry(cursor: Cursor): Entry {
  if (cursor.u32() !== ZIP_SIGNATURES.entry) cursor.corrupt('an entry does not begin as it should');
  cursor.skip(4); // versions
  const [flags, method] = [cursor.u16(), cursor.u16()];
  cursor.skip(4); // time and date
  const [crc, storedSize, size] = [cursor.u32(), cursor.u32(), cursor.u32()];
  const [nameLength, extraLength, commentLength] = [cursor.u16(), cursor.u16(), cursor.u16()];
  cursor.skip(8); // disk and attributes
  const offset = cursor.u32();
  const name = decodeText(cursor.take(nameLength));
  const entry = { name, size, storedSize, offset, crc, method, encrypted: (flags & 1) === 1 };
  for (const extra = new Cursor(cursor.take(extraLength), cursor.subject); extra.remaining >= 4;) {
    const id = extra.u16();
    const length = extra.u16();
    const field = new Cursor(extra.take(Math.min(length, extra.remaining)), cursor.subject);
    if (id !== 1) continue;
    for (const key of ['size', 'storedSize', 'offset'] as const) if (entry[key] === 0xffffffff) entry[key] = u64(field);
    break;
  }
  cursor.skip(commentLength);
  return entry;
}

async function openEntry(
  zip: ByteSource,
  base: number,
  entry: Entry,
  deflated: () => Promise<Deflated>,
): Promise<ZipContents> {
  const { name, size, storedSize, method, crc } = entry;
  const file = zip.path;
  const subject = `"${name}" in ${file}`;
  const stored = method === METHODS.stored;
  if (entry.encrypted || !(stored || method === METHODS.deflated)) {
    const how = entry.encrypted ? 'encrypted' : `compressed by method ${method}`;
    fail('unsupported', `${subject} is ${how}, which is not read. Unpack it and zip it again plainly.`, { file });
  }
  const local = new Cursor(await readBytes(zip, entry.offset, LOCAL_BYTES), subject);
  if (local.u32() !== ZIP_SIGNATURES.local) local.corrupt('it is not where the directory says');
  if (stored ? size !== storedSize : size > storedSize * limit('deflateRatio')) local.corrupt('its size is impossible');
  local.position = 26;
  const offset = entry.offset + LOCAL_BYTES + local.u16() + local.u16();
  const packed = subSource(zip, { offset, length: storedSize });
  const range = { offset: base + offset, length: storedSize };
  const message = `${subject} fails its CRC-32 check, so its values cannot be trusted. Copy or download the file again.`;
  return {
    source: stored ? packed : (await deflated()).stream(packed, 'raw', subject).source(size),
    range,
    checksum: {
      kind: 'crc32',
      offset: 0,
      length: size,
      matches: (found) => found === crc,
      mismatch: () => error('bad-checksum', message, { file, ...range }),
    },
  };
}
