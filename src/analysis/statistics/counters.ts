import { viewAs } from '../../core/tensor/elements';
import { Kernels } from '../../kernels/kernels';

/** A table of counts. They have 32 bits, which a section of a tensor cannot overflow. */
export class Counters {
  /** Present if `counts` is in their memory. */
  readonly kernels: Kernels | undefined;
  readonly counts: Uint32Array;
  readonly #used: Int32Array;

  constructor(length: number) {
    this.kernels = length === 2 ** 16 ? Kernels.start() : undefined;
    this.counts = this.kernels?.counters ?? new Uint32Array(length);
    this.#used = this.kernels ? viewAs(Int32Array, this.kernels.tile.codes) : new Int32Array(length);
  }

  /** The places whose counts are not 0, in ascending order. It is valid until the next call. */
  used(): Int32Array {
    return this.#used.subarray(0, this.kernels?.run.listUsed() ?? listUsed(this.counts, this.#used));
  }
}

function listUsed(counts: Uint32Array, used: Int32Array): number {
  let length = 0;
  for (let place = 0; place < counts.length; place++) if (counts[place] !== 0) used[length++] = place;
  return length;
}

/** Counters are too large to make for each tensor. */
export class CounterPool {
  readonly #pool: Counters[] = [];
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  borrow(): Counters {
    return this.#pool.pop() ?? new Counters(this.#length);
  }

  giveBack(counters: Counters): void {
    counters.counts.fill(0);
    this.#pool.push(counters);
  }
}
