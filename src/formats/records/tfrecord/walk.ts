import { crcFunction, startCrc } from '../../../codecs/checksum';
import { maskCrc } from '../../../codecs/crc32c';
import { Window } from '../../../codecs/window';
import { uint32At } from '../../../core/io/bytes';
import type { Job } from '../../../core/io/job';
import { checkLimit, limit } from '../../../core/model/limits';
import { grouped } from '../../../core/text/humanize';
import { RecordIndex } from '../record-index';
import type { RecordBytes } from './contents';
import { findHeader, FOOTER_BYTES, FRAME_BYTES, HEADER_BYTES, lengthAt } from './framing';

const WINDOW_BYTES = 2 ** 20;

/** A `bad-checksum` is a payload's. */
export type Defect = 'bad-length' | 'bad-checksum' | 'cut';

/** Sees each valid payload, which is valid only during the call. Undefined stands for one that is too large to hold. */
type Visit = (payload: Uint8Array | undefined) => void;

/** One pass through a file, which checks both checksums of every record and goes on past damage. */
export class Walk extends RecordIndex<Defect> {
  isDone = false;
  readonly #contents: RecordBytes;
  readonly #visit: Visit;
  readonly #windowBytes: number;
  /** Damage makes the walk go back. These are the payload bytes that were read in vain, and how far any read went. */
  #wasted = 0;
  #furthest = 0;

  constructor(contents: RecordBytes, visit: Visit, windowBytes = WINDOW_BYTES) {
    super();
    this.#contents = contents;
    this.#visit = visit;
    this.#windowBytes = windowBytes;
  }

  /** Walks on to the end, or until `isEnough`. No header is sought at or past `searchEnd`. */
  async run(job: Job, isEnough: () => boolean = () => false, searchEnd = Infinity): Promise<void> {
    const contents = this.#contents;
    const window = new Window(contents.source, this.#windowBytes);
    const crcOf = await crcFunction('crc32c');
    for (let counted = contents.fileOffset(this.position); !this.isDone && !isEnough();) {
      const from = this.position;
      await window.load(from, this.#windowBytes / 2);
      this.#takeHeld(window, crcOf);
      if (this.position === from) await this.#takeAny(window, job, searchEnd);
      const reached = contents.fileOffset(this.position);
      await job.step(reached - counted);
      counted = reached;
    }
  }

  /** The fast path: valid records that lie whole in the window. */
  #takeHeld({ bytes, start }: Window, crcOf: (bytes: Uint8Array) => number): void {
    for (let at = this.position - start; ; at = this.position - start) {
      const length = lengthAt(bytes, at);
      if (length === undefined || at + FRAME_BYTES + length > bytes.length) return;
      const payload = bytes.subarray(at + HEADER_BYTES, at + HEADER_BYTES + length);
      if (maskCrc(crcOf(payload)) !== uint32At(bytes, at + HEADER_BYTES + length)) return;
      this.#add(length, payload);
    }
  }

  async #takeAny(window: Window, job: Job, searchEnd: number): Promise<void> {
    const { position } = this;
    const header = await this.#bytesAt(window, position, HEADER_BYTES);
    if (header.length === 0) return void (this.isDone = true);
    const length = lengthAt(header, 0);
    let defect: Defect | undefined = header.length < HEADER_BYTES ? 'cut' : 'bad-length';
    if (length !== undefined) defect = await this.#takeRecord(window, length, job);
    if (!defect) return;
    // A record that has lost bytes ends sooner than it says, so its length is believed only if it leads somewhere.
    const end = position + FRAME_BYTES + (length ?? 0);
    const next = defect === 'bad-checksum' ? await this.#bytesAt(window, end, HEADER_BYTES) : undefined;
    const leadsOn = next && (next.length === 0 || lengthAt(next, 0) !== undefined);
    this.#skipTo(leadsOn ? end : await this.#nextHeader(window, job, searchEnd), defect);
  }

  async #takeRecord(window: Window, length: number, job: Job): Promise<Defect | undefined> {
    const { source } = this.#contents;
    const start = this.position + HEADER_BYTES;
    const end = start + length;
    if (end + FOOTER_BYTES > source.size) return 'cut';
    const crc = await startCrc('crc32c');
    const isHeld = length <= limit('decodedBytes');
    const held = isHeld ? await this.#bytesAt(window, start, length + FOOTER_BYTES) : undefined;
    let read = Math.min(length, held?.length ?? 0);
    if (held) crc.update(held.subarray(0, length));
    else {
      for await (const chunk of source.stream(start, length)) {
        crc.update(chunk);
        read += chunk.length;
        await job.step();
      }
    }
    const found = maskCrc(crc.finish());
    const footer = held?.subarray(length) ?? (await this.#bytesAt(window, end, FOOTER_BYTES));
    if (footer.length === FOOTER_BYTES && found === uint32At(footer, 0)) {
      checkLimit('recordBytes', length, `The record at byte ${grouped(this.position)} of ${source.path}`);
      this.#add(length, held?.subarray(0, length));
      return undefined;
    }
    this.#furthest = Math.max(this.#furthest, start + read);
    checkLimit(
      'framingReads',
      (this.#wasted += read) / (this.#furthest + WINDOW_BYTES),
      `${source.path} is so damaged that it`,
    );
    return footer.length < FOOTER_BYTES ? 'cut' : 'bad-checksum';
  }

  /** Or else where the search ends. The walk then confirms a header by its payload's checksum. */
  async #nextHeader(window: Window, job: Job, searchEnd: number): Promise<number> {
    for (let from = this.position + 1; ; from = window.end - HEADER_BYTES + 1) {
      const { length } = await this.#bytesAt(window, from, HEADER_BYTES);
      if (length < HEADER_BYTES || from >= searchEnd) return from + length;
      const found = findHeader(window.bytes, from - window.start);
      if (found !== undefined) return window.start + found;
      await job.step();
    }
  }

  /** Fewer at the end. */
  async #bytesAt(window: Window, offset: number, length: number): Promise<Uint8Array> {
    const at = await window.load(offset, length);
    return window.bytes.subarray(at, at + length);
  }

  #add(length: number, payload: Uint8Array | undefined): void {
    this.offsets.push(this.position);
    this.lengths.push(length);
    this.bytes += length;
    this.position += FRAME_BYTES + length;
    this.#visit(payload);
  }

  #skipTo(offset: number, defect: Defect): void {
    const last = this.damage.at(-1);
    if (last?.flaw === defect && last.offset + last.length === this.position) last.length = offset - last.offset;
    else this.damage.push({ offset: this.position, length: offset - this.position, flaw: defect });
    this.position = offset;
  }
}
