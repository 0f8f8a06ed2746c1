import type { ByteRange } from '../../core/io/byte-source';

/**
 * The part of a file that a Range header asks for, by RFC 9110, section 14. Undefined means the whole file: a server
 * may ignore the header, and this one does for other units, bad syntax and requests for several ranges.
 */
export function parseRange(header: string | undefined, size: number): ByteRange | 'unsatisfiable' | undefined {
  const [, first, last] = /^bytes=[\s,]*(\d*)-(\d*)[\s,]*$/i.exec(header ?? '') ?? [];
  if (!first && !last) return undefined;
  if (!first) {
    if (Number(last) === 0) return 'unsatisfiable';
    const length = Math.min(Number(last), size);
    return size === 0 ? undefined : { offset: size - length, length };
  }
  const offset = Number(first);
  const end = last ? Math.min(Number(last) + 1, size) : size;
  return offset < end ? { offset, length: end - offset } : 'unsatisfiable';
}
