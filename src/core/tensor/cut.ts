// A tensor that is read in parts, one after another. Where each would read most of the source, as the column slices of
// a row-major matrix would, the source is read once, into a spill.
import type { Job } from '../io/job';
import type { OpenSpill } from '../io/spill';
import { wholeBox, type Box } from '../model/box';
import type { Tensor } from '../model/tensor';
import { BoxReader } from './box-reader';
import { inFileOrder } from './read-tensor';
import type { SpilledCopy } from './spilled-copy';
import { RowMajorBands } from './row-major-bands';

export class Cut {
  readonly #tensor: Tensor;
  readonly #parts: readonly Box[];
  readonly #openSpill: OpenSpill;
  #copy: Promise<SpilledCopy | undefined> | undefined;
  #unfinished: number;

  /** The parts tile the tensor, and are of about one size. */
  constructor(tensor: Tensor, parts: readonly Box[], openSpill: OpenSpill) {
    this.#tensor = tensor;
    this.#parts = parts;
    this.#openSpill = openSpill;
    this.#unfinished = parts.length;
  }

  /** The tensor to read a part from. */
  async sourceOf(part: Box, job: Job): Promise<Tensor> {
    const [tensor, parts] = [this.#tensor, this.#parts];
    if (parts.length < 2) return tensor;
    this.#copy ??= new RowMajorBands(
      new BoxReader(tensor),
      wholeBox(tensor.shape),
      inFileOrder(tensor.slices),
    ).copyInParts(parts, this.#openSpill, job);
    const copy = await this.#copy;
    return copy ? { ...tensor, slices: copy.slicesOf(part), openSpill: undefined } : tensor;
  }

  /** Says that one more part will not be read again. */
  async finishPart(): Promise<void> {
    if (--this.#unfinished > 0) return;
    const copy = await this.#copy;
    this.#copy = undefined;
    await copy?.close();
  }
}
