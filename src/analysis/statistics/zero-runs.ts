// Long runs of zeros in a tensor's values as they are stored. A lost block of a file reads as one.
import { volume } from '../../core/model/box';
import { bytesOf, kindOf } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { viewAs } from '../../core/tensor/elements';
import { SORTED_IN_SCAN } from './sections';

/** A 4 KiB block of a disk, less the values or quantized blocks that straddle its ends. */
export const MIN_RUN_BYTES = 3840;
/** More runs than this are a pattern, and no damage. */
export const MAX_RUNS = 256;

/** Elements from `start` up to `end` of a slice, in the order of storage. */
export interface StoredRun {
  slice: number;
  /** The slice's axes, from the outermost in storage. */
  axes: number[];
  start: number;
  end: number;
}

export function canHaveZeroRuns({ dtype, shape }: Tensor): boolean {
  return shape.length > 1 && kindOf(dtype) === 'float' && volume(shape) > SORTED_IN_SCAN;
}

/** It looks at one value in about a thousand, and at their neighbours only where that is zero. */
export class ZeroRunFinder {
  /** The long runs, and those that another section may continue. */
  readonly #runs: StoredRun[] = [];
  readonly #tensor: Tensor;
  readonly #unit: number;
  #long = 0;
  #walk: { slice: number; axes: number[]; from: number; count: number } | undefined;
  #position = 0;
  /** Where the zeros begin that reach up to `#position`. */
  #zerosFrom = 0;

  constructor(tensor: Tensor) {
    this.#tensor = tensor;
    this.#unit = bytesOf(tensor.dtype);
  }

  /** `slice` is a position among the tensor's slices, whose first `from` values are passed over. */
  startSlice(slice: number, axes: number[], from = 0): void {
    this.finish();
    const { size } = this.#tensor.slices[slice];
    this.#walk = { slice, axes, from, count: volume(size) };
    this.#position = this.#zerosFrom = from;
  }

  add(elements: Uint8Array): void {
    if (this.#long > MAX_RUNS) return;
    const unit = this.#unit;
    const words = unit === 1 ? elements : unit === 2 ? viewAs(Uint16Array, elements) : viewAs(Int32Array, elements);
    const each = unit / words.BYTES_PER_ELEMENT;
    // Without the sign, as a quantized block of zero bytes can give -0.
    const mask = 2 ** (8 * words.BYTES_PER_ELEMENT - 1) - 1;
    const step = MIN_RUN_BYTES / words.BYTES_PER_ELEMENT;
    const base = this.#position;
    const last = words.length - 1;
    for (let at = 0; at <= last; at = at === last ? Infinity : Math.min(at + step, last)) {
      if (at > 0 && (words[at] & mask) !== 0) {
        this.#zerosFrom = base + Math.ceil((at + 1) / each);
        continue;
      }
      let start = at;
      while (start > 0 && (words[start - 1] & mask) === 0) start--;
      if (start > 0) this.#zerosFrom = base + Math.ceil(start / each);
      at = pastZeroBytes(elements, at * words.BYTES_PER_ELEMENT) / words.BYTES_PER_ELEMENT;
      while (at <= last && (words[at] & mask) === 0) at++;
      if (at > last) break;
      this.#endRun(base + Math.floor(at / each));
      this.#zerosFrom = base + Math.ceil((at + 1) / each);
    }
    this.#position += elements.length / unit;
  }

  finish(): StoredRun[] {
    if (this.#long <= MAX_RUNS) this.#endRun(this.#position, this.#position < (this.#walk?.count ?? 0));
    this.#walk = undefined;
    return this.#runs;
  }

  #endRun(end: number, mayGoOn = false): void {
    const start = this.#zerosFrom;
    if (!this.#walk || end <= start) return;
    const { slice, axes, from } = this.#walk;
    const isLong = (end - start) * this.#unit >= MIN_RUN_BYTES;
    if (isLong) this.#long++;
    if (isLong || mayGoOn || (start === from && from > 0)) this.#runs.push({ slice, axes, start, end });
  }
}

/** Goes 16 bytes at a time, for the sake of tensors that are all zeros. */
function pastZeroBytes(bytes: Uint8Array, at: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const last = bytes.length - 16; at <= last; at += 16) {
    if (
      view.getInt32(at, true) |
      view.getInt32(at + 4, true) |
      view.getInt32(at + 8, true) |
      view.getInt32(at + 12, true)
    )
      break;
  }
  return at;
}

/** The long runs of a tensor, from those of its sections in any order. */
export function joinRuns({ dtype }: Tensor, runs: StoredRun[]): StoredRun[] {
  const joined: StoredRun[] = [];
  for (const run of runs.toSorted((a, b) => a.slice - b.slice || a.start - b.start)) {
    const last = joined.at(-1);
    if (last?.slice === run.slice && last.end === run.start) last.end = run.end;
    else joined.push({ ...run });
  }
  return joined.filter(({ start, end }) => (end - start) * bytesOf(dtype) >= MIN_RUN_BYTES);
}
