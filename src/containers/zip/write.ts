// Writes a zip of stored members as a stream: each member's CRC and size follow its data, in a descriptor.
import { encodeText, roundUp } from '../../core/io/bytes';
import type { OutputFile } from '../../core/model/output';
import { grouped } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';
import { ByteBuffer } from '../../codecs/byte-buffer';
import { crcFunction, startCrc } from '../../codecs/checksum';
import { ZIP_RECORD_BYTES, ZIP_SIGNATURES } from './probe';

/** In a 32-bit field, this says that the value is in a zip64 field. */
const WIDE = 0xffffffff;
const MAX_NAME_BYTES = 0xffff;
/** A descriptor follows the data, and the name is UTF-8. */
const FLAGS = 0x0808;
/** 1 January 1980, so that the same input gives the same bytes. */
const DATE = 0x21;
/** Made on Unix, where it is a regular file that all may read. Otherwise unzip takes the name for a DOS one. */
const MADE_BY = 0x032d;
const ATTRIBUTES = 0o100644 * 2 ** 16;
/** The id of PyTorch's extra field, which only pads. Readers pass over an id that they do not know. */
const PADDING_ID = 0x4246;
const PAGE_BYTES = 2 ** 18;
const ENCODER = new TextEncoder();

/** A member that is in memory. A list of these is written as one chunk. */
export interface HeldMember {
  name: string;
  content: Uint8Array;
}

/** Why a zip cannot have a member of this name. */
export function whyNotZipName(name: string): string | undefined {
  if (/^([/\\]|[a-z]:[/\\])|(^([a-z]:)?|[/\\])\.\.([/\\]|$)/i.test(name))
    return 'it would be unpacked outside its folder';
  if (name.includes('\0')) return 'it has a NUL character';
  return 3 * name.length > MAX_NAME_BYTES && encodeText(name).length > MAX_NAME_BYTES ? 'it is too long' : undefined;
}

/** Its size is exact unless a member's is estimated. Each member's data begins at a multiple of `alignment`. */
export function zipFile(name: string, members: readonly OutputFile[], alignment = 1): OutputFile {
  const out = new ByteBuffer();
  let offset = 0;
  let directory = 0;
  for (const member of members) {
    const entry = entryFor(member, offset);
    directory += directoryEntry(out, entry).take().length;
    offset += member.size + descriptor(localHeader(out, entry, alignment), entry).take().length;
  }
  const size = offset + directory + endRecords(out, members.length, offset, directory).length;
  return {
    name,
    size,
    estimated: members.some(({ estimated }) => estimated),
    bytes: () => zipBytes(members, alignment),
  };
}

/** Takes members one at a time, and keeps only their directory entries: 46 bytes and the name for each. */
export async function* zipBytes(
  members: Iterable<OutputFile> | AsyncIterable<OutputFile | HeldMember[]>,
  alignment = 1,
): AsyncGenerator<Uint8Array> {
  const [out, page, pages] = [new ByteBuffer(), new ByteBuffer(), [] as Uint8Array[]];
  const [crc32, nameRoom] = [await crcFunction('crc32'), new Uint8Array(MAX_NAME_BYTES)];
  let offset = 0;
  let count = 0;
  const list = (entry: Entry): void => {
    count++;
    if (directoryEntry(page, entry).length >= PAGE_BYTES) pages.push(page.take().slice());
  };
  for await (const member of members) {
    if (Array.isArray(member)) {
      for (const { name, content } of member) {
        const encoded = nameRoom.subarray(0, ENCODER.encodeInto(checkedName(name), nameRoom).written);
        const entry = {
          name: encoded,
          offset: offset + out.length,
          size: content.length,
          crc: crc32(content),
          wide: false,
        };
        descriptor(localHeader(out, entry, alignment).bytes(content), entry);
        list(entry);
      }
    } else {
      checkedName(member.name);
      const entry = { ...entryFor(member, offset), size: 0 };
      offset += localHeader(out, entry, alignment).length;
      yield out.take();
      yield* summed(member, entry);
      offset += entry.size;
      descriptor(out, entry);
      list(entry);
    }
    offset += out.length;
    yield out.take();
  }
  pages.push(page.take());
  const length = pages.reduce((sum, bytes) => sum + bytes.length, 0);
  yield* pages;
  yield endRecords(out, count, offset, length).take();
}

function checkedName(name: string): string {
  const why = whyNotZipName(name);
  return why ? fail('unsupported', `A zip cannot hold the name "${name}": ${why}.`) : name;
}

/** A member's bytes. Their size and CRC go into `entry`. */
async function* summed(member: OutputFile, entry: Entry): AsyncGenerator<Uint8Array> {
  const crc = await startCrc('crc32');
  for await (const chunk of member.bytes()) {
    crc.update(chunk);
    entry.size += chunk.length;
    yield chunk;
  }
  entry.crc = crc.finish();
  if (!member.estimated && entry.size !== member.size)
    fail('internal', `"${member.name}" came to ${grouped(entry.size)} bytes, not the ${grouped(member.size)} planned.`);
}

interface Entry {
  name: Uint8Array;
  offset: number;
  size: number;
  crc: number;
  /** Its sizes take 64 bits. That is settled before its data is written. */
  wide: boolean;
}

function entryFor({ name, size, estimated = false }: OutputFile, offset: number): Entry {
  return { name: encodeText(name), offset, size, crc: 0, wide: estimated || size >= WIDE };
}

/** Numbers, each with the width in bytes that the same place in `widths` gives. */
function pack(out: ByteBuffer, widths: string, ...values: number[]): ByteBuffer {
  for (let at = 0; at < values.length; at++) out.uint((widths.charCodeAt(at) & 15) as 2 | 4 | 8, values[at]);
  return out;
}

function wideBytes({ length }: number[]): number {
  return length > 0 ? 4 + 8 * length : 0;
}

function wideFields(out: ByteBuffer, values: number[]): ByteBuffer {
  return values.length > 0 ? pack(out, '22888', 1, 8 * values.length, ...values) : out;
}

/** The fields that a local header and a directory entry share. */
function sharedFields(
  out: ByteBuffer,
  { name, wide, offset }: Entry,
  extraBytes: number,
  crc: number,
  size: number,
): void {
  const version = wide || offset >= WIDE ? 45 : 20;
  pack(out, '2222244422', version, FLAGS, 0, 0, DATE, crc, size, size, name.length, extraBytes);
}

function localHeader(out: ByteBuffer, entry: Entry, alignment: number): ByteBuffer {
  const { name, wide, offset } = entry;
  const sizes = wide ? [0, 0] : [];
  const end = offset + ZIP_RECORD_BYTES.local + name.length + wideBytes(sizes);
  const padding = alignment === 1 ? 0 : roundUp(end + 4, alignment) - end;
  sharedFields(out.uint(4, ZIP_SIGNATURES.local), entry, wideBytes(sizes) + padding, 0, wide ? WIDE : 0);
  wideFields(out.bytes(name), sizes);
  return padding > 0 ? pack(out, '22', PADDING_ID, padding - 4).bytes(new Uint8Array(padding - 4)) : out;
}

function descriptor(out: ByteBuffer, { crc, size, wide }: Entry): ByteBuffer {
  return pack(out, wide ? '4488' : '4444', ZIP_SIGNATURES.descriptor, crc, size, size);
}

function directoryEntry(out: ByteBuffer, entry: Entry): ByteBuffer {
  const { name, offset, size, crc, wide } = entry;
  const extra = wide ? [size, size] : [];
  if (offset >= WIDE) extra.push(offset);
  sharedFields(pack(out, '42', ZIP_SIGNATURES.entry, MADE_BY), entry, wideBytes(extra), crc, wide ? WIDE : size);
  return wideFields(pack(out, '22244', 0, 0, 0, ATTRIBUTES, Math.min(offset, WIDE)).bytes(name), extra);
}

function endRecords(out: ByteBuffer, count: number, offset: number, length: number): ByteBuffer {
  if (count >= 0xffff || offset >= WIDE || length >= WIDE) {
    pack(out, '4822448888', ZIP_SIGNATURES.end64, 44, MADE_BY, 45, 0, 0, count, count, length, offset);
    pack(out, '4484', ZIP_SIGNATURES.locator64, 0, offset + length, 1);
  }
  const few = Math.min(count, 0xffff);
  return pack(out, '42222442', ZIP_SIGNATURES.end, 0, 0, few, few, Math.min(length, WIDE), Math.min(offset, WIDE), 0);
}
