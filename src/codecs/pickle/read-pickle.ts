// Interprets a pickle of any length in a file, a window at a time.
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { concatBytes } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import { PickleCursor } from './literals';
import { Machine, type Pickle } from './unpickle';

const WINDOW_BYTES = 64 * 1024;

/** Long runs of bytes are jumped over, and become `LongBytes`. `subject` begins a sentence. */
export async function unpickleFrom(source: ByteSource, subject: string, start = 0): Promise<Pickle> {
  const machine = new Machine(source);
  let input = new PickleCursor(await readUpTo(source, start, WINDOW_BYTES), subject, start);
  for (;;) {
    try {
      return machine.run(input);
    } catch (thrown) {
      const { bytes, base, needed } = input;
      if (needed === undefined || base + needed > source.size) throw thrown;
      // The instruction that ran out is begun again. What it has so far is kept, as a deflated source cannot go back.
      const offset = machine.instructionAt;
      checkLimit('headerBytes', base + needed - start - machine.skippedBytes, subject);
      const kept = bytes.subarray(offset - base);
      const more = Math.max(WINDOW_BYTES, kept.length, base + needed - offset - kept.length);
      const added = await readUpTo(source, offset + kept.length, more);
      input = new PickleCursor(concatBytes([kept, added]), subject, offset);
    }
  }
}
