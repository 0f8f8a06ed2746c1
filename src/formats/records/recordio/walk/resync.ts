import { Window } from '../../../../codecs/window';
import type { ByteSource } from '../../../../core/io/byte-source';
import { uint32At } from '../../../../core/io/bytes';
import type { Job } from '../../../../core/io/job';
import { checkLimit } from '../../../../core/model/limits';
import { FLAG, MAGIC, MAGIC_BYTES, readFrame } from '../framing';

/**
 * How many records must follow one another before a magic off the 4-byte grid is believed. Bytes that were lost or
 * inserted shift the grid, but a payload may also hold such a magic by design.
 */
const SHIFTED_CHAIN = 8;

/** A walk's source. Many false starts can lead into one long run of parts, which would be read again for each. */
export function withReadLimit(source: ByteSource): ByteSource {
  const subject = `${source.path} is so damaged that it`;
  let reads = 0;
  return {
    path: source.path,
    size: source.size,
    stream(offset, length) {
      checkLimit('framingReads', ++reads / (source.size + 1024), subject);
      return source.stream(offset, length);
    },
  };
}

/** The offset of the first record that begins after the one at `damaged` and before `limit`, or else `limit`. */
export async function resync(source: ByteSource, damaged: number, limit: number, job: Job): Promise<number> {
  const window = new Window(source, 2 ** 16);
  for (let position = damaged + 1; position < limit && position + 4 <= source.size;) {
    const at = await window.load(position, 4);
    const hit = window.bytes.indexOf(MAGIC_BYTES[0], at);
    const offset = hit < 0 ? window.end : window.start + hit;
    if (offset >= limit) break;
    if (hit < 0 || !window.holds(offset, 4)) {
      position = offset;
      await job.step();
      continue;
    }
    const chain = (offset - damaged) % 4 === 0 ? 1 : SHIFTED_CHAIN;
    // The flag is looked at here if it can be, to spare a read.
    const mayBegin = !window.holds(offset, 8) || uint32At(window.bytes, hit + 4) >>> 29 <= FLAG.first;
    if (uint32At(window.bytes, hit) === MAGIC && mayBegin) {
      if (await startsChain(source, offset, chain)) return offset;
      await job.step();
    }
    position = offset + 1;
  }
  return limit;
}

/** Whether `count` whole records begin here, followed by another magic, or fewer that reach the end of the file. */
async function startsChain(source: ByteSource, offset: number, count: number): Promise<boolean> {
  for (let done = 0; done < count && offset < source.size; done++) {
    const frame = await readFrame(source, offset);
    if (typeof frame === 'string') return false;
    offset = frame.end;
  }
  return (await readFrame(source, offset)) !== 'no-magic';
}
