// dmlc's `RecordIOWriter` as a stream. A part's length comes before its data, so a payload is gone through twice.
import { fillFrom } from '../../../../core/io/byte-source';
import { roundUp } from '../../../../core/io/bytes';
import { bytesOfView } from '../../../../core/tensor/elements';
import type { Note } from '../../../../core/model/output';
import { counted, grouped } from '../../../../core/text/humanize';
import { fail } from '../../../../core/model/problem';
import { Column } from '../../column';
import { noteIf } from '../../write/notes';
import { FLAG, HEADER_BYTES, LENGTH_MASK, MAGIC } from '../framing';
import { MagicFinder } from './magic-finder';

/** A payload up to this size is held between the two passes. A larger one is read twice. */
export const HELD_BYTES = 2 ** 22;

export interface Payload {
  /** Names it in a message. */
  subject: string;
  length: number;
  chunks(): AsyncIterable<Uint8Array>;
}

/** The bytes of a record in one part. Each magic in its payload adds 4. */
export function recordBytes(length: number): number {
  return HEADER_BYTES + roundUp(length, 4);
}

export function checkPayloadLength(length: number, subject: string): void {
  if (length <= LENGTH_MASK) return;
  fail('limit', `${subject} takes ${grouped(length)} bytes, and a record must be under 512 MiB. Leave it out.`);
}

function partHeader(flag: number, length: number): Uint8Array {
  return bytesOfView(Uint32Array.of(MAGIC, flag * (LENGTH_MASK + 1) + length));
}

/** A record in one part, whatever it holds. SageMaker's readers need that: they would not put a magic back. */
export async function* wholeRecord(payload: Payload): AsyncGenerator<Uint8Array> {
  checkPayloadLength(payload.length, payload.subject);
  yield partHeader(FLAG.whole, payload.length);
  yield* payload.chunks();
  if (payload.length % 4 !== 0) yield new Uint8Array(-payload.length & 3);
}

export class RecordWriter {
  /** Where each record began. */
  readonly offsets = new Column(Float64Array);
  /** How many magics were cut out of payloads. */
  exceptCounter = 0;
  #position = 0;
  #held = new Uint8Array(0);

  async *writeWhole(payload: Payload): AsyncGenerator<Uint8Array> {
    this.#begin(payload);
    yield* wholeRecord(payload);
  }

  async *write(payload: Payload): AsyncGenerator<Uint8Array> {
    const { length, subject } = payload;
    this.#begin(payload);
    const held = length <= HELD_BYTES ? [await this.#hold(payload)] : undefined;
    const magics = new MagicFinder(length);
    for await (const chunk of held ?? payload.chunks()) magics.add(chunk);
    if (magics.seen !== length) throw new Error(`${subject} came to ${magics.seen} bytes, and not ${length}`);

    let cut = magics.next(0);
    let done = 0;
    yield partHeader(cut < length ? FLAG.first : FLAG.whole, cut);
    for await (const chunk of held ?? payload.chunks()) {
      for (const [start, end] = [done, done + chunk.length]; done < end;) {
        if (done < cut) yield chunk.subarray(done - start, cut - start);
        done = Math.min(end, cut + 4);
        if (done < cut + 4) break;
        cut = magics.next(done);
        this.exceptCounter++;
        this.#position += HEADER_BYTES - 4;
        yield partHeader(cut < length ? FLAG.middle : FLAG.last, cut - done);
      }
    }
    if (length % 4 !== 0) yield new Uint8Array(-length & 3);
  }

  splitNotes(): Note[] {
    const message = `Records were split at ${counted(this.exceptCounter, 'place')} where their data looks like the start of a record. This is normal, and readers join them again.`;
    return noteIf(this.exceptCounter > 0, 'info', message);
  }

  #begin({ length, subject }: Payload): void {
    checkPayloadLength(length, subject);
    this.offsets.push(this.#position);
    this.#position += recordBytes(length);
  }

  async #hold(payload: Payload): Promise<Uint8Array> {
    if (this.#held.length < payload.length) this.#held = new Uint8Array(Math.min(2 * payload.length, HELD_BYTES));
    const bytes = this.#held.subarray(0, payload.length);
    await fillFrom(payload.chunks(), bytes);
    return bytes;
  }
}
