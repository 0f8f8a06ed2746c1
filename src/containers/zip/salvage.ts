// The members of a zip that was cut short, from their local headers. The directory, which would list them, is lost.
import type { Cursor } from '../../codecs/cursor';
import { Window } from '../../codecs/window';
import type { ByteSource } from '../../core/io/byte-source';
import { decodeText, uint32At } from '../../core/io/bytes';
import { checkLimit, limit } from '../../core/model/limits';
import { ZIP_RECORD_BYTES, ZIP_SIGNATURES } from './probe';
import { memberMaker, type ZipMember } from './read';

const FLAGS = { encrypted: 1, hasDescriptor: 8 };
/** Its signature, the CRC, and two sizes of 4 bytes or of 8. */
const DESCRIPTOR_BYTES = { narrow: 16, wide: 24 };
const WINDOW_BYTES = 2 ** 12;
const SEARCH_BYTES = 2 ** 18;

/**
 * A writer that streams gives a member's size only after its data. `sizeOf` may know it beforehand, which saves reading
 * the member. If the file ends inside a member of known size, it is listed with the bytes that are there and a CRC of 0.
 * Compressed members end the walk.
 */
export async function* membersBeforeCut(
  zip: ByteSource,
  sizeOf: (name: string) => number | undefined,
): AsyncGenerator<ZipMember> {
  const memberFor = memberMaker(zip, 0);
  const window = new Window(zip, WINDOW_BYTES);
  for (let offset = 0, count = 1; offset + ZIP_RECORD_BYTES.local <= zip.size; count++) {
    checkLimit('archiveMembers', count, zip.path);
    const local = await window.cursor(offset, ZIP_RECORD_BYTES.local, zip.path);
    if (local.u32() !== ZIP_SIGNATURES.local) return;
    local.skip(2); // version
    const [flags, method] = [local.u16(), local.u16()];
    local.skip(4); // time and date
    const [ownCrc, ownSize] = [local.u32(), local.u32(), local.u32()];
    const [nameLength, extraLength] = [local.u16(), local.u16()];
    const start = offset + ZIP_RECORD_BYTES.local + nameLength + extraLength;
    if (start > zip.size || method !== 0 || flags & FLAGS.encrypted) return;
    const name = decodeText(
      (await window.cursor(offset + ZIP_RECORD_BYTES.local, nameLength, zip.path)).take(nameLength),
    );
    const streamed = (flags & FLAGS.hasDescriptor) !== 0;
    const size = streamed || ownSize === 0xffffffff ? (sizeOf(name) ?? (await searchedSize(window, start))) : ownSize;
    if (size === undefined) return;
    const member = (length: number, crc: number): ZipMember =>
      memberFor({ name, offset, size: length, storedSize: length, crc, method, encrypted: false });
    const end = start + size;
    if (end + (streamed ? DESCRIPTOR_BYTES.narrow : 0) > zip.size)
      return yield member(Math.min(size, zip.size - start), 0);
    const after = await window.cursor(end, DESCRIPTOR_BYTES.wide, zip.path);
    // Space that was reserved and never filled has no descriptor, and may have no values either.
    if (streamed && !isDescriptor(after.bytes, 0, size)) return;
    yield member(size, streamed ? uint32At(after.bytes, 4) : ownCrc);
    offset = end + (streamed ? descriptorBytes(after) : 0);
  }
}

function isDescriptor(bytes: Uint8Array, at: number, size: number): boolean {
  return uint32At(bytes, at) === ZIP_SIGNATURES.descriptor && uint32At(bytes, at + 8) === size % 2 ** 32;
}

/** Nothing says how wide its sizes are, but the next header follows it. */
function descriptorBytes({ bytes }: Cursor): number {
  const { narrow, wide } = DESCRIPTOR_BYTES;
  const isWide = uint32At(bytes, narrow) === uint32At(bytes, 8) && uint32At(bytes, narrow + 4) === uint32At(bytes, 12);
  return isWide || uint32At(bytes, narrow) !== ZIP_SIGNATURES.local ? wide : narrow;
}

/** The distance to the first descriptor that gives that distance. */
async function searchedSize(window: Window, start: number): Promise<number | undefined> {
  const { narrow } = DESCRIPTOR_BYTES;
  const last = Math.min(window.source.size - narrow, start + limit('headerBytes'));
  for (let from = start; from <= last; from = window.end - narrow + 1) {
    const first = await window.load(from, narrow, from === start ? WINDOW_BYTES : SEARCH_BYTES);
    const { bytes } = window;
    for (
      let at = bytes.indexOf(0x50, first);
      at >= 0 && at + narrow <= bytes.length;
      at = bytes.indexOf(0x50, at + 1)
    ) {
      if (isDescriptor(bytes, at, window.start + at - start)) return window.start + at - start;
    }
  }
  return undefined;
}
