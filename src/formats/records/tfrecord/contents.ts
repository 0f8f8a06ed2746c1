// The bytes in which the records lie: the file's own, or what it inflates to.
import { wrappingOf, type Wrapping } from '../../../containers/probe';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { error, type Problem } from '../../../core/model/problem';
import { HEADER_BYTES, lengthAt } from './framing';

export interface RecordBytes {
  file: ByteSource;
  compression: Wrapping | 'none';
  /** The size of inflated bytes is not known beforehand. So this one may claim more than it has: its streams end early. */
  source: ByteSource;
  /** The first `size` bytes, which are known to be there. */
  upTo(size: number): ByteSource;
  /** How far into the file a walk at `position` is. */
  fileOffset(position: number): number;
  /** Once the end has been reached: what is wrong with the compression. */
  problem(): Problem | undefined;
}

export async function recordBytesOf(file: ByteSource): Promise<RecordBytes> {
  const { path, size } = file;
  const head = await readUpTo(file, 0, HEADER_BYTES);
  // A length can begin as gzip and zlib do.
  const compression = lengthAt(head, 0) === undefined ? wrappingOf(head) : undefined;
  if (!compression) {
    return {
      file,
      compression: 'none',
      source: file,
      upTo: () => file,
      fileOffset: (at) => at,
      problem: () => undefined,
    };
  }
  const { Deflated } = await import('../../../containers/deflated');
  const stream = new Deflated(size).stream(file, compression);
  return {
    file,
    compression,
    source: { path, size: Number.MAX_SAFE_INTEGER, stream: (offset, length) => stream.chunks(offset, offset + length) },
    upTo: (inflated) => stream.source(inflated),
    fileOffset: () => stream.read,
    problem() {
      const { ended, read } = stream;
      if (typeof ended === 'object')
        return { ...ended, message: `${ended.message} Any records after the damage are lost.` };
      const cut = `${path} is cut short: its ${compression} stream has no end, so any later records are missing. Copy or download it again.`;
      const rest = `${path} goes on after its ${compression} stream ends. Those bytes are not read, and any records in them are left out.`;
      if (ended === 'cut') return error('truncated', cut, { file: path, offset: size });
      return read < size ? error('corrupt', rest, { file: path, offset: read }) : undefined;
    },
  };
}
