import { Window } from '../../codecs/window';
import type { ByteSource } from '../../core/byte-source';
import { uint32At } from '../../core/bytes';
import type { Job } from '../../core/job';
import { MAGIC, MAGIC_BYTES, readFrame } from './framing';

/**
 * How many records must follow one another before a magic off the 4-byte grid is believed. Bytes that were lost or
 * inserted shift the grid, but a payload may also hold such a magic by design.
 */
const SHIFTED_CHAIN = 8;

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
    if (uint32At(window.bytes, hit) === MAGIC && (await startsChain(source, offset, chain))) return offset;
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
