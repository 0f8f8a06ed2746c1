import { hasMagic } from '../../../core/io/bytes';

/** A legacy file begins with the pickle of one long integer. */
const BINARY_MAGIC = '\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19';
const TEXT_MAGIC = 'L119547037146038801333356';

/** The pickle of a file that was unzipped. */
export function isLoosePickle({ path, head }: { path: string; head: Uint8Array }): boolean {
  return /(^|\/)data\.pkl$/.test(path) && head[0] === 0x80 && !isLegacy(head);
}

/** The protocol's number comes first, and from protocol 4 on also a frame's length. */
export function isLegacy(head: Uint8Array): boolean {
  return hasMagic(head, BINARY_MAGIC, 2) || hasMagic(head, BINARY_MAGIC, 11) || hasMagic(head, TEXT_MAGIC);
}
