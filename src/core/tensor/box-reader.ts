import { intersect, volume, type Box } from '../model/box';
import { fail, ProblemError } from '../model/problem';
import type { Slice, SliceData, Tensor } from '../model/tensor';
import { gather, type BoxBuffer } from './gather';

/** Copies boxes of a tensor out of its slices. All that is not streamed as it is stored is read through it. */
export class BoxReader {
  readonly tensor: Tensor;
  readonly #opened = new Map<Slice, SliceData>();

  constructor(tensor: Tensor) {
    this.tensor = tensor;
  }

  async open(slice: Slice): Promise<SliceData> {
    const data = this.#opened.get(slice) ?? (await slice.open());
    this.#opened.set(slice, data);
    return data;
  }

  /** Copies what one slice has of the target. `onCopied` hears of each box that arrived. */
  async copy(slice: Slice, target: BoxBuffer, onCopied: (box: Box) => void): Promise<void> {
    const part = intersect(slice, target);
    if (!part) return;
    const data = await this.open(slice);
    // An open slice may hold its block in memory, so it stays open only if a later box may need it.
    if (volume(part.size) === volume(slice.size)) this.#opened.delete(slice);
    await gather(this.tensor.dtype, { ...slice, data }, part, target, onCopied);
  }

  /** Throws rather than leave a hole. */
  async fill(target: BoxBuffer, slices: readonly Slice[]): Promise<void> {
    for (const slice of this.#opened.keys()) if (!intersect(slice, target)) this.#opened.delete(slice);
    let copied = 0;
    for (const slice of slices) {
      if (slice.fault && intersect(slice, target)) throw new ProblemError(slice.fault);
      await this.copy(slice, target, ({ size }) => (copied += volume(size)));
    }
    if (copied !== volume(target.size))
      fail('gap', `Some values of tensor "${this.tensor.name}" are missing, or stored twice.`);
  }
}
