// POSIX and GNU tar: https://www.gnu.org/software/tar/manual/html_node/Standard.html
// Each member is a header of 512 bytes, and its data, padded to a multiple of that.
import { readUpTo, type ByteRange, type ByteSource } from '../core/io/byte-source';
import { decodeText, hasMagic, roundUp } from '../core/io/bytes';
import type { Job } from '../core/io/job';
import { checkLimit } from '../core/model/limits';
import { error, type Problem } from '../core/model/problem';
import { grouped } from '../core/text/humanize';

const BLOCK = 512;
const CHECKSUM = { start: 148, end: 156 };
const KINDS = new Map<string, TarMember['kind']>([
  ['0', 'file'],
  ['\0', 'file'],
  ['7', 'file'],
  ['1', 'hard link'],
  ['2', 'symbolic link'],
  ['S', 'sparse'],
]);

export interface TarMember extends ByteRange {
  name: string;
  kind: 'file' | 'hard link' | 'symbolic link' | 'sparse';
  /** What a link leads to. */
  target: string;
}

function textOf(bytes: Uint8Array): string {
  return decodeText(bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes);
}

/** In octal, or from 8 GiB on in binary behind a set top bit. */
function numberOf(bytes: Uint8Array): number {
  if (bytes[0] === 0x80) return bytes.subarray(1).reduce((sum, byte) => 256 * sum + byte, 0);
  return Number(`0o0${textOf(bytes).trim()}`);
}

function isValid(header: Uint8Array): boolean {
  const sum = header.reduce((total, byte, at) => total + (at >= CHECKSUM.start && at < CHECKSUM.end ? 0x20 : byte), 0);
  return sum === numberOf(header.subarray(CHECKSUM.start, CHECKSUM.end));
}

/** Each line is `LENGTH KEY=VALUE`, where the length counts all of it. False if one is not. */
function readPax(bytes: Uint8Array, into: Map<string, string>): boolean {
  for (let at = 0; at < bytes.length;) {
    const length = Number.parseInt(decodeText(bytes.subarray(at, at + 12)), 10);
    const line = /^\d+ ([^=]+)=(.*)\n$/s.exec(decodeText(bytes.subarray(at, at + length)));
    if (!line) return false;
    into.set(line[1], line[2]);
    at += length;
  }
  return true;
}

/** Lists up to any damage. A member that the end cuts through keeps what there is of it. */
export async function readTar(source: ByteSource, job: Job): Promise<{ members: TarMember[]; problem?: Problem }> {
  const { path: file, size } = source;
  const members: TarMember[] = [];
  const ending = (code: 'truncated' | 'corrupt', how: string): ReturnType<typeof error> =>
    error(code, `${file} ${how}. Any files after that are missing. Copy or download it again.`, { file });
  /** What the headers before a member say of it. */
  const extended = new Map<string, string>();
  for (let position = 0; ;) {
    await job.step();
    const header = await readUpTo(source, Math.min(position, size), BLOCK);
    if (header.length < BLOCK) {
      const last = members.at(-1);
      return { members, problem: ending('truncated', `is cut short${last ? `, in or after ${last.name}` : ''}`) };
    }
    if (header.every((byte) => byte === 0)) return { members };
    const damage = {
      members,
      problem: ending('corrupt', `has a damaged header at byte ${grouped(position)} of its tar`),
    };
    const type = String.fromCharCode(header[156]);
    const isAboutNext = 'xLK'.includes(type);
    const stated = isAboutNext ? undefined : extended.get('size');
    const length = stated === undefined ? numberOf(header.subarray(124, 136)) : Number(stated);
    if (!isValid(header) || !Number.isSafeInteger(length) || length < 0) return damage;
    const offset = position + BLOCK;
    position = offset + roundUp(length, BLOCK);

    if (isAboutNext) {
      checkLimit('headerBytes', length, `A header of ${file}`);
      const bytes = await readUpTo(source, offset, length);
      if (type !== 'x') extended.set(type === 'L' ? 'path' : 'linkpath', textOf(bytes));
      else if (bytes.length === length && !readPax(bytes, extended)) return damage;
      continue;
    }
    // GNU keeps other things where POSIX has the start of a long name.
    const prefix = hasMagic(header, 'ustar\0', 257) ? textOf(header.subarray(345, 500)) : '';
    const name = extended.get('path') ?? `${prefix}/${textOf(header.subarray(0, 100))}`.replace(/^\//, '');
    const kind = [...extended.keys()].some((key) => key.startsWith('GNU.sparse.')) ? 'sparse' : KINDS.get(type);
    const target = extended.get('linkpath') ?? textOf(header.subarray(157, 257));
    if (kind) members.push({ name, kind, target, offset, length: Math.min(length, size - offset) });
    checkLimit('archiveMembers', members.length, file);
    extended.clear();
    // An old GNU sparse file may have further blocks of its map, each with a flag for the next.
    for (let more = type === 'S' && header[482] !== 0, at = offset; more; at += BLOCK, position += BLOCK)
      more = Boolean((await readUpTo(source, Math.min(at, size), BLOCK)).at(504));
  }
}
