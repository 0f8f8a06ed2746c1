import { closeSync, fstatSync, openSync, readSync, statSync, type BigIntStats } from 'node:fs';
import type { InputFile } from '../../core/io/file-set';
import { fail } from '../../core/model/problem';
import { fileChanged } from '../failures';
import type { FileRef } from '../file-ref';
import { causeOf } from './system-error';

/** Few enough reads that their own cost vanishes, and each stays in the processor's cache for the kernels. */
const CHUNK_BYTES = 2 ** 21;
/** A read of up to this much would keep a large buffer from others for as long as it is left open. */
const SMALL_BYTES = 256 * 1024;
const STAGGER_BYTES = 4096 - 16;
const MAX_POOLED_BUFFERS = 4;

export interface DiskFile extends FileRef {
  /** Its absolute path, which may be that of a link. */
  address: string;
  /** On disk, with no link in it. */
  place: string;
  size: number;
  /** Changes when the file does. */
  etag: string;
  /** Its size and times. Unlike the etag it is the same on every machine of a cluster. */
  version: string;
}

const bufferPool: Uint8Array[] = [];

/** A large allocation begins 16 bytes into a page, and AMD's processors copy a file's pages to such a place at a third of their speed. */
function newBuffer(): Uint8Array {
  return new Uint8Array(new ArrayBuffer(STAGGER_BYTES + CHUNK_BYTES), STAGGER_BYTES);
}

/** A program can put the modification time back, but not the change time. */
export function etagOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `"${[ino, size, mtimeNs, ctimeNs].map((part) => part.toString(36)).join('-')}"`;
}

export function factsOfStats(stats: BigIntStats): Pick<DiskFile, 'size' | 'etag' | 'version'> {
  return { size: Number(stats.size), etag: etagOf(stats), version: `${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` };
}

/** Reads block: through the thread pool they would cost twice the processor time, and each thread has its own work. */
export function diskFile({ path, place, size, etag }: DiskFile): InputFile {
  const attempt = <Result>(call: () => Result): Result => {
    try {
      return call();
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code === 'ENOENT') fileChanged(path);
      return fail('unreachable', `${path} cannot be read: ${causeOf(thrown)}.`, { file: path });
    }
  };

  return {
    path,
    size,
    async *stream(offset, length) {
      const descriptor = attempt(() => openSync(place, 'r'));
      const isSmall = length <= SMALL_BYTES;
      const buffer = isSmall ? new Uint8Array(length) : (bufferPool.pop() ?? newBuffer());
      try {
        // Another file may be reached by the same path now, through a link.
        if (!etag.startsWith(`"${fstatSync(descriptor, { bigint: true }).ino.toString(36)}-`)) fileChanged(path);
        for (const end = offset + length; offset < end;) {
          const count = attempt(() => readSync(descriptor, buffer, 0, Math.min(CHUNK_BYTES, end - offset), offset));
          if (count === 0) fileChanged(path);
          offset += count;
          yield buffer.subarray(0, count);
        }
      } finally {
        closeSync(descriptor);
        if (!isSmall && bufferPool.length < MAX_POOLED_BUFFERS) bufferPool.push(buffer);
      }
    },
    async confirmUnchanged() {
      if (etagOf(attempt(() => statSync(place, { bigint: true }))) !== etag) fileChanged(path);
    },
  };
}
