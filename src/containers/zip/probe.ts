import { decodeText, hasMagic, uint32At } from '../../core/io/bytes';

/** The first four bytes of each kind of record, as a little-endian number. */
export const ZIP_SIGNATURES = {
  local: 0x04034b50,
  descriptor: 0x08074b50,
  entry: 0x02014b50,
  end64: 0x06064b50,
  locator64: 0x07064b50,
  end: 0x06054b50,
} as const;

/** Without the names, extra fields and comments that follow them. */
export const ZIP_RECORD_BYTES = { local: 30, end64: 56, locator64: 20, end: 22 } as const;

export function isZip(head: Uint8Array): boolean {
  return hasMagic(head, 'PK\x03\x04');
}

/** The member names that show in the two ends of a zip, the first member's first. Empty for any other file. */
export function visibleZipNames({ head, tail }: { head: Uint8Array; tail: Uint8Array }): string[] {
  if (!isZip(head)) return [];
  return [...namesIn(head, ZIP_SIGNATURES.local, 26, 30), ...namesIn(tail, ZIP_SIGNATURES.entry, 28, 46)];
}

function* namesIn(bytes: Uint8Array, signature: number, lengthAt: number, nameAt: number): Generator<string> {
  for (let at = 0; at + nameAt < bytes.length; at++) {
    if (uint32At(bytes, at) !== signature) continue;
    const length = uint32At(bytes, at + lengthAt) & 0xffff;
    yield decodeText(bytes.subarray(at + nameAt, at + nameAt + length));
  }
}
