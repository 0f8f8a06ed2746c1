import type { IHasher } from 'hash-wasm';
import type { ByteRange, ByteSource } from '../core/io/byte-source';
import { entryOf } from '../core/collections';
import { sharedKernels, type Kernels } from '../kernels/kernels';
import type { PartialCrc, SliceData } from '../core/model/tensor';
import type { Decoder } from '../core/tensor/plain-slice';
import { ProblemError, type Problem } from '../core/model/problem';
import { CRC32C_POLYNOMIAL, maskCrc } from './crc32c';
import { joinCrcs } from './join-crcs';

const POLYNOMIALS = { crc32: 0xedb88320, crc32c: CRC32C_POLYNOMIAL };
type CrcKind = keyof typeof POLYNOMIALS;

/** Each hasher is a WebAssembly instance, too costly to make for every block. */
const hasherPool = new Map<CrcKind, IHasher[]>();

export interface Crc {
  update(bytes: Uint8Array): void;
  /** Ends the computation. */
  finish(): number;
}

export async function startCrc(kind: CrcKind): Promise<Crc> {
  if (sharedKernels) return kernelCrc(sharedKernels, kind);
  const pool = entryOf(hasherPool, kind, () => []);
  const { createCRC32 } = await import('hash-wasm');
  const hasher = (pool.pop() ?? (await createCRC32(POLYNOMIALS[kind]))).init();
  return {
    update: (bytes) => void hasher.update(bytes),
    finish() {
      const crc = Number.parseInt(hasher.digest('hex'), 16);
      pool.push(hasher);
      return crc;
    },
  };
}

function kernelCrc(kernels: Kernels, kind: CrcKind): Crc {
  let crc = 0;
  return {
    update: (bytes) => kernels.feed(bytes, (length) => (crc = kernels.run[kind](crc, length))),
    finish: () => crc >>> 0,
  };
}

/** For a loop over many runs of bytes, which cannot wait for a hasher at each. */
export async function crcFunction(kind: CrcKind): Promise<(bytes: Uint8Array) => number> {
  const kernels = sharedKernels;
  if (!kernels) {
    const { createCRC32 } = await import('hash-wasm');
    const hasher = await createCRC32(POLYNOMIALS[kind]);
    return (bytes) => Number.parseInt(hasher.init().update(bytes).digest('hex'), 16);
  }
  return (bytes) => {
    const crc = kernelCrc(kernels, kind);
    crc.update(bytes);
    return crc.finish();
  };
}

export async function maskedCrc32c(...parts: Uint8Array[]): Promise<number> {
  const crc = await startCrc('crc32c');
  for (const part of parts) crc.update(part);
  return maskCrc(crc.finish());
}

/** A checksum that a file stores for a range of its bytes. */
export interface StoredChecksum extends ByteRange {
  kind: CrcKind;
  matches(crc: number): boolean;
  mismatch(): Problem;
  /** Set once it has been checked, so that the slices which share it do not each read the range. */
  valid?: boolean;
}

/** Values whose checksum is checked in the same pass whenever all `count` of them are read. */
export function checkedValues(
  source: ByteSource,
  decode: Decoder,
  count: number,
  stored: StoredChecksum,
): Pick<SliceData, 'checked' | 'read' | 'confirms'> {
  return {
    checked: true,
    async *read(start, end, sums) {
      if (stored.valid === false) throw new ProblemError(stored.mismatch());
      if (sums) {
        // What the checksum covers before and after the values goes with the first and the last of them.
        const tap = await openTap(source, stored, start === 0 ? stored.offset : undefined);
        yield* decode(tap, start, end);
        sums.push(end === count ? await tap.finish() : tap.stop());
      } else if (stored.valid === undefined && start === 0 && end === count) {
        const tap = await openTap(source, stored, stored.offset);
        try {
          yield* decode(tap, start, end);
        } catch (thrown) {
          // Damage can derail the decoder before the end. The checksum then names the cause.
          if (!(thrown instanceof ProblemError) || stored.matches((await tap.finish()).crc)) throw thrown;
          stored.valid = false;
        }
        stored.valid ??= stored.matches((await tap.finish()).crc);
      } else yield* decode(source, start, end);
      if (stored.valid === false) throw new ProblemError(stored.mismatch());
    },
    confirms: (sums) => matchesJoined(stored, sums),
  };
}

function matchesJoined(stored: StoredChecksum, sums: PartialCrc[]): boolean {
  let [joined, end] = [0, stored.offset];
  for (const { offset, length, crc } of sums.toSorted((a, b) => a.offset - b.offset)) {
    if (offset !== end) return false;
    joined = joinCrcs(joined, crc, length, POLYNOMIALS[stored.kind]);
    end += length;
  }
  return end === stored.offset + stored.length && stored.matches(joined);
}

/** Checks a checksum by itself, with a pass over its range. */
export async function verifyChecksum(
  source: ByteSource,
  stored: StoredChecksum,
  onRead?: (bytes: number) => Promise<void>,
): Promise<void> {
  if (stored.valid !== undefined) return;
  const tap = await openTap(source, stored, stored.offset);
  for await (const { length } of tap.stream(stored.offset, stored.length)) await onRead?.(length);
  stored.valid = stored.matches((await tap.finish()).crc);
}

/** As `verifyChecksum`, but throws if it does not match. */
export async function requireChecksum(
  source: ByteSource,
  stored: StoredChecksum,
  onRead?: (bytes: number) => Promise<void>,
): Promise<void> {
  await verifyChecksum(source, stored, onRead);
  if (!stored.valid) throw new ProblemError(stored.mismatch());
}

async function openTap(source: ByteSource, stored: StoredChecksum, start: number | undefined): Promise<ChecksumTap> {
  return new ChecksumTap(source, start, stored.offset + stored.length, await startCrc(stored.kind));
}

/** Passes reads through and sums them on the way. It reads for itself whatever the reader jumps over. */
class ChecksumTap implements ByteSource {
  readonly path: string;
  readonly size: number;
  readonly #source: ByteSource;
  readonly #crc: Crc;
  readonly #end: number;
  #start: number | undefined;
  #length = 0;

  /** Without a `start`, the sum begins where the first read does. */
  constructor(source: ByteSource, start: number | undefined, end: number, crc: Crc) {
    this.path = source.path;
    this.size = source.size;
    this.#source = source;
    this.#crc = crc;
    this.#start = start;
    this.#end = end;
  }

  async *stream(offset: number, length: number): AsyncGenerator<Uint8Array> {
    this.#start ??= offset;
    await this.#sumUpTo(Math.min(offset, this.#end));
    for await (const chunk of this.#source.stream(offset, length)) {
      if (offset + chunk.length > this.#summed && this.#summed < this.#end) {
        this.#sum(chunk.subarray(this.#summed - offset, this.#end - offset));
      }
      offset += chunk.length;
      yield chunk;
    }
  }

  /** Sums what the reader left, too. */
  async finish(): Promise<PartialCrc> {
    await this.#sumUpTo(this.#end);
    return this.stop();
  }

  stop(): PartialCrc {
    return { offset: this.#start ?? this.#end, length: this.#length, crc: this.#crc.finish() };
  }

  get #summed(): number {
    return (this.#start ?? this.#end) + this.#length;
  }

  #sum(bytes: Uint8Array): void {
    this.#crc.update(bytes);
    this.#length += bytes.length;
  }

  async #sumUpTo(offset: number): Promise<void> {
    if (offset <= this.#summed) return;
    for await (const chunk of this.#source.stream(this.#summed, offset - this.#summed)) this.#sum(chunk);
  }
}
