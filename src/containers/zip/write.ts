// Writes a zip of stored members as a stream: each member's CRC and size follow its data, in a descriptor.
import { concatBytes, encodeText, roundUp } from '../../core/io/bytes';
import type { OutputFile } from '../../core/model/output';
import { grouped } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';
import { startCrc } from '../../codecs/checksum';
import { ZIP_SIGNATURES } from './probe';

/** In a 32-bit field, this says that the value is in a zip64 field. */
const WIDE = 0xffffffff;
const LOCAL_BYTES = 30;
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
const ENTRIES_A_PAGE = 4096;

/** A member is described like any output file, but its name may have folders in it. */
export type ZipInput = OutputFile;

/** Why a zip cannot have a member of this name. */
export function whyNotZipName(name: string): string | undefined {
  if (/^([/\\]|[a-z]:[/\\])|(^([a-z]:)?|[/\\])\.\.([/\\]|$)/i.test(name))
    return 'it would be unpacked outside its folder';
  if (name.includes('\0')) return 'it has a NUL character';
  return encodeText(name).length > MAX_NAME_BYTES ? 'it is too long' : undefined;
}

/** Its size is exact unless a member's is estimated. Each member's data begins at a multiple of `alignment`. */
export function zipFile(name: string, members: readonly ZipInput[], alignment = 1): OutputFile {
  let offset = 0;
  let directory = 0;
  for (const member of members) {
    const entry = entryFor(member, offset);
    directory += directoryEntry(entry).length;
    offset += localHeader(entry, alignment).length + member.size + descriptor(entry).length;
  }
  const size = offset + directory + endRecords(members.length, offset, directory).length;
  return {
    name,
    size,
    estimated: members.some(({ estimated }) => estimated),
    bytes: () => zipBytes(members, alignment),
  };
}

/** Takes members one at a time, and keeps only their directory entries: 46 bytes and the name for each. */
export async function* zipBytes(
  members: Iterable<ZipInput> | AsyncIterable<ZipInput>,
  alignment = 1,
): AsyncGenerator<Uint8Array> {
  const pages: Uint8Array[] = [];
  const page: Uint8Array[] = [];
  let offset = 0;
  let count = 0;
  for await (const member of members) {
    const why = whyNotZipName(member.name);
    if (why) fail('unsupported', `A zip cannot hold the name "${member.name}": ${why}.`);
    const entry = { ...entryFor(member, offset), size: 0 };
    const header = localHeader(entry, alignment);
    offset += header.length;
    yield header;
    const crc = await startCrc('crc32');
    for await (const chunk of member.bytes()) {
      crc.update(chunk);
      entry.size += chunk.length;
      yield chunk;
    }
    entry.crc = crc.finish();
    if (!member.estimated && entry.size !== member.size) {
      fail(
        'internal',
        `"${member.name}" came to ${grouped(entry.size)} bytes, not the ${grouped(member.size)} planned.`,
      );
    }
    const after = descriptor(entry);
    offset += entry.size + after.length;
    yield after;
    count++;
    if (page.push(directoryEntry(entry)) === ENTRIES_A_PAGE) pages.push(concatBytes(page.splice(0)));
  }
  pages.push(concatBytes(page));
  const length = pages.reduce((sum, bytes) => sum + bytes.length, 0);
  yield* pages;
  yield endRecords(count, offset, length);
}

interface Entry {
  name: Uint8Array;
  offset: number;
  size: number;
  crc: number;
  /** Its sizes take 64 bits. That is settled before its data is written. */
  wide: boolean;
}

function entryFor({ name, size, estimated = false }: ZipInput, offset: number): Entry {
  return { name: encodeText(name), offset, size, crc: 0, wide: estimated || size >= WIDE };
}

/** Little-endian numbers, each with the width in bytes that the same place in `widths` gives. */
function pack(widths: string, ...values: number[]): Uint8Array {
  const bytes: number[] = [];
  values.forEach((value, index) => {
    for (let left = Number(widths[index]); left > 0; left--, value = Math.floor(value / 256)) bytes.push(value % 256);
  });
  return new Uint8Array(bytes);
}

function wideFields(values: number[]): Uint8Array {
  return values.length > 0 ? pack('22888', 1, 8 * values.length, ...values) : new Uint8Array(0);
}

/** The fields that a local header and a directory entry share. */
function sharedFields({ name, wide, offset }: Entry, extra: Uint8Array, crc: number, size: number): Uint8Array {
  const version = wide || offset >= WIDE ? 45 : 20;
  return pack('2222244422', version, FLAGS, 0, 0, DATE, crc, size, size, name.length, extra.length);
}

function paddingField(offset: number, alignment: number): Uint8Array {
  if (alignment === 1) return new Uint8Array(0);
  const length = roundUp(offset + 4, alignment) - offset - 4;
  return concatBytes([pack('22', PADDING_ID, length), new Uint8Array(length)]);
}

function localHeader(entry: Entry, alignment: number): Uint8Array {
  const { name, wide, offset } = entry;
  const sizes = wideFields(wide ? [0, 0] : []);
  const extra = concatBytes([sizes, paddingField(offset + LOCAL_BYTES + name.length + sizes.length, alignment)]);
  return concatBytes([pack('4', ZIP_SIGNATURES.local), sharedFields(entry, extra, 0, wide ? WIDE : 0), name, extra]);
}

function descriptor({ crc, size, wide }: Entry): Uint8Array {
  return pack(wide ? '4488' : '4444', ZIP_SIGNATURES.descriptor, crc, size, size);
}

function directoryEntry(entry: Entry): Uint8Array {
  const { name, offset, size, crc, wide } = entry;
  const extra = wideFields([...(wide ? [size, size] : []), ...(offset >= WIDE ? [offset] : [])]);
  return concatBytes([
    pack('42', ZIP_SIGNATURES.entry, MADE_BY),
    sharedFields(entry, extra, crc, wide ? WIDE : size),
    pack('22244', 0, 0, 0, ATTRIBUTES, Math.min(offset, WIDE)),
    name,
    extra,
  ]);
}

function endRecords(count: number, offset: number, length: number): Uint8Array {
  const few = Math.min(count, 0xffff);
  const end = pack('42222442', ZIP_SIGNATURES.end, 0, 0, few, few, Math.min(length, WIDE), Math.min(offset, WIDE), 0);
  if (count < 0xffff && offset < WIDE && length < WIDE) return end;
  return concatBytes([
    pack('4822448888', ZIP_SIGNATURES.end64, 44, MADE_BY, 45, 0, 0, count, count, length, offset),
    pack('4484', ZIP_SIGNATURES.locator64, 0, offset + length, 1),
    end,
  ]);
}
