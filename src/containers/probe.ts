import { hasMagic } from '../core/io/bytes';
import { isZip } from './zip/probe';

/** What is around a deflate stream that is a whole file. */
export type Wrapping = 'gzip' | 'zlib';

/** A zlib header is only two bytes, with which any file may begin by chance. */
export function wrappingOf(head: Uint8Array): Wrapping | undefined {
  if (isGzip(head)) return 'gzip';
  return head[0] === 0x78 && [0x01, 0x5e, 0x9c, 0xda].includes(head[1]) ? 'zlib' : undefined;
}

export function isGzip(head: Uint8Array): boolean {
  return hasMagic(head, '\x1f\x8b\x08');
}

export function isTar(head: Uint8Array): boolean {
  return hasMagic(head, 'ustar', 257);
}

export function isArchive(head: Uint8Array): boolean {
  return wrappingOf(head) !== undefined || isTar(head) || isZip(head);
}
