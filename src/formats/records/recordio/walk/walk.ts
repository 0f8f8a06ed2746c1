import { Window } from '../../../../codecs/window';
import { readUpTo, type ByteSource } from '../../../../core/io/byte-source';
import type { Job } from '../../../../core/io/job';
import { RecordIndex } from '../../record-index';
import {
  HEADER_BYTES,
  LENGTH_MASK,
  MAGIC,
  payloadOf,
  readFrame,
  showsMlIo,
  type Dialect,
  type Defect,
} from '../framing';
import { resync } from './resync';

const WINDOW_BYTES = 2 ** 20;
/** The fast path gathers this many records, and then adds them to the columns at once. */
const MAX_TAKEN = 2 ** 14;

/** Sees the start of every payload during a walk. */
export interface PayloadVisitor {
  /** How much of each payload it needs. */
  headBytes: number;
  /** The payload is `length` bytes long, and begins at `bytes[at]`. Only its head is sure to be there. */
  visit(bytes: Uint8Array, at: number, length: number): void;
}

/** One pass through a file's framing. */
export class Walk extends RecordIndex<Defect> {
  readonly #source: ByteSource;
  readonly #dialect: Dialect;
  readonly #visitor: PayloadVisitor;
  readonly #taken = { offsets: new Float64Array(MAX_TAKEN), lengths: new Uint32Array(MAX_TAKEN) };

  constructor(source: ByteSource, dialect: Dialect, visitor: PayloadVisitor) {
    super();
    this.#source = source;
    this.#dialect = dialect;
    this.#visitor = visitor;
  }

  /** Walks on to the end or past `until`, or until a record shows that the file is in the other dialect. */
  async run(job: Job, until = Infinity): Promise<'done' | 'other-dialect'> {
    const window = new Window(this.#source, WINDOW_BYTES);
    while (this.position < Math.min(until, this.#source.size)) {
      const from = this.position;
      // Huge records are hopped over, with no more read than their heads.
      const hopping = this.offsets.length > 0 && this.lengths.at(this.offsets.length - 1) > WINDOW_BYTES / 2;
      if (!hopping) {
        const at = await window.load(from, WINDOW_BYTES / 2);
        this.#takePlainRecords(window.bytes, at, window.start);
      }
      if (this.position === from && !(await this.#takeAnyRecord(job))) return 'other-dialect';
      await job.step(this.position - from);
    }
    return 'done';
  }

  /** The fast path: single-part records that lie whole in the window, each followed by a magic. */
  #takePlainRecords(bytes: Uint8Array, at: number, start: number): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { offsets, lengths } = this.#taken;
    const visitor = this.#visitor;
    let count = 0;
    let sum = 0;
    while (count < MAX_TAKEN && at + HEADER_BYTES <= bytes.length && view.getUint32(at, true) === MAGIC) {
      const length = view.getUint32(at + 4, true);
      const next = at + HEADER_BYTES + ((length + 3) & ~3);
      if (length > LENGTH_MASK || next + 4 > bytes.length || view.getUint32(next, true) !== MAGIC) break;
      offsets[count] = start + at;
      lengths[count++] = length;
      sum += length;
      visitor.visit(bytes, at + HEADER_BYTES, length);
      at = next;
    }
    this.offsets.append(offsets.subarray(0, count));
    this.lengths.append(lengths.subarray(0, count));
    this.bytes += sum;
    this.position = start + at;
  }

  async #takeAnyRecord(job: Job): Promise<boolean> {
    const source = this.#source;
    const frame = await readFrame(source, this.position);
    if (typeof frame === 'string') {
      this.#skipTo(await resync(source, this.position, source.size, job), frame);
      return true;
    }
    const payload = payloadOf(source, frame, this.#dialect);
    const head = await readUpTo(payload, 0, this.#visitor.headBytes);
    if ((await readFrame(source, frame.end)) === 'no-magic') {
      // Either damage follows this record, or its length is wrong. Records that begin inside it show the latter.
      const inside = await resync(source, frame.offset, frame.end, job);
      if (inside < frame.end) {
        this.#skipTo(inside, 'no-magic');
        return true;
      }
    }
    if (this.#dialect === 'dmlc' && showsMlIo(frame)) return false;
    this.offsets.push(frame.offset);
    this.lengths.push(payload.size);
    this.bytes += payload.size;
    if (frame.parts.length > 1) this.multipart++;
    this.#visitor.visit(head, 0, payload.size);
    this.position = frame.end;
    return true;
  }

  #skipTo(offset: number, defect: Defect): void {
    this.damage.push({ offset: this.position, length: offset - this.position, flaw: defect });
    this.position = offset;
  }
}
